site_name: shapegas
site_dir: out/site
use_directory_urls: false  # so that it also works from a folder
exclude_docs: "*.py*"
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer]
markdown_extensions: [tables, pymdownx.superfences]
validation:
  anchors: warn
nav:
  - index.md
  - Tutorials:
      - tutorials/photos.md
      - tutorials/outlines.md
      - tutorials/bones.md
  - How to:
      - how-to/workbench.md
      - how-to/build.md
      - how-to/photos.md
      - how-to/scale.md
      - how-to/own-landmarks.md
      - how-to/x-rays.md
      - how-to/guide.md
      - how-to/parts.md
      - how-to/fragments.md
      - how-to/checks.md
      - how-to/test-groups.md
      - how-to/further-statistics.md
      - how-to/measure.md
      - how-to/publish.md
      - how-to/export.md
      - how-to/python.md
      - how-to/cluster.md
      - how-to/compare-methods.md
      - how-to/coming-from.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/results.md
      - reference/statistics.md
      - reference/notes.md
      - reference/formats.md
      - reference/pictures-and-scans.md
  - Methods:
      - methods/tracing.md
      - methods/networks.md
      - methods/outlines.md
      - methods/picture.md
      - methods/surfaces.md
      - methods/examples.md
      - methods/completion.md
      - methods/models.md
      - methods/tests.md
      - methods/neural-gas.md
      - methods/literature.md
  - figures.md
  - development.md
