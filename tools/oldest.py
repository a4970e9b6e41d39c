"""Print the oldest versions that settings.ini allows, as arguments for pip."""

from configparser import ConfigParser

parser = ConfigParser()
parser.read("settings.ini", encoding="utf-8")
for key in ("requirements", "dask_requirements"):
    print(parser["DEFAULT"][key].replace(">=", "=="))
