site_name: gmatch
site_description: Graph edit distance and graph matching for Python
site_dir: build/site
use_directory_urls: false # So that the site can be read from a folder.
hooks: [scripts/site_pages.py]
plugins: [search]
extra_css: [site.css]

theme:
  name: material
  font: false # Fonts would be fetched from another host.
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true, toc_depth: 3 }

validation:
  links: { absolute_links: warn, anchors: warn, unrecognized_links: warn }
  nav: { omitted_files: warn }

not_in_nav: /examples/*.md

nav:
  - Tutorial:
      - Overview: index.md
      - install.md
      - tutorial.md
  - Guides:
      - Distances:
          - guides/methods.md
          - guides/costs.md
          - guides/pairs-and-maps.md
          - guides/search.md
          - guides/collections.md
      - Matching:
          - guides/matching.md
          - guides/subgraphs.md
          - guides/quadratic.md
      - Chemistry:
          - guides/chemistry.md
          - guides/cores.md
          - guides/reactions.md
      - Learning:
          - guides/labelling.md
          - guides/learned.md
          - guides/learning-to-match.md
          - guides/learning-costs.md
          - guides/ged-loss.md
          - guides/own-parts.md
          - guides/training-loop.md
      - Input and output:
          - guides/files.md
          - guides/pictures.md
          - guides/notebooks.md
          - guides/command-line.md
          - guides/integrations.md
  - How it works:
      - how-it-works/solvers.md
      - how-it-works/search.md
      - how-it-works/limits.md
      - how-it-works/model-card.md
      - how-it-works/learned-models.md
      - how-it-works/architecture.md
      - Benchmarks:
          - benchmarks/index.md
          - benchmarks/data.md
          - benchmarks/distances.md
          - benchmarks/matching.md
          - benchmarks/search.md
          - benchmarks/chemistry.md
          - benchmarks/shipped-model.md
          - benchmarks/learning.md
  - Reference:
      - reference/index.md
      - reference/gmatch.md
      - reference/generate.md
      - reference/presets.md
      - reference/quadratic.md
      - reference/sklearn.md
      - reference/plot.md
      - reference/chem.md
      - reference/learned.md
      - reference/encoders.md
      - reference/sinkhorn.md
      - reference/file-formats.md
      - reference/stored-labels.md
      - reference/glossary.md
      - changelog.md
