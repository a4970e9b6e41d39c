project:
  type: website
  output-dir: _docs
  resources: ["katex/**"]

website:
  title: arm_mkpls
  page-navigation: true
  search: {location: sidebar, type: textbox}
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - {text: Home, href: index.ipynb}
      - {section: Tutorials, contents: tutorials/*}
      - {section: Guide, contents: guide/*}
      - {section: "ARM, derived", contents: arm/*}
      - {section: "MKPLS, derived", contents: mkpls/*}
      - {section: Beyond the papers, contents: teaching/*}
      - {section: Reproductions, contents: reproductions/*}
      - {section: Benchmarks, contents: benchmarks/*}
      - {section: Reference, contents: reference/*}
      - {section: Baselines, contents: baselines/*}
      - {section: Evaluation, contents: evaluation/*}
      - {section: Foundations, contents: core/*}

format:
  html:
    theme: default
    css: styles.css
    toc: true
    tbl-colwidths: false
    code-overflow: wrap
    html-math-method: {method: katex, url: /katex/}
    grid: {sidebar-width: 270px, body-width: 920px, margin-width: 200px}
