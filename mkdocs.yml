site_name: ecgsig
site_description: Label every heartbeat in a folder of ECG recordings
site_dir: build/site
exclude_docs: "*.py"
use_directory_urls: false  # So that the built pages also open from disk.

# The site makes no network request. A web font or a `repo_url` would make one.
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, toc.follow]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How to:
      - holter.md
      - review.md
      - variability.md
      - waves.md
      - stream.md
      - python.md
      - plots.md
      - machine-learning.md
      - training.md
      - dtw.md
      - tabular.md
  - Reference:
      - commands.md
      - inputs.md
      - outputs.md
      - summary.md
      - api.md
      - api-libraries.md
      - glossary.md
  - Method and results:
      - method.md
      - accuracy.md
      - speed.md
      - papers.md
  - development.md
