"""Sphinx's settings. From the root: ``sphinx-build -W -c docs/site . build/site``.

The source folder is the repository's root, so that links are the same here as on GitHub.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

import rshap_widget

project = "rshap-widget"
release = rshap_widget.__version__

extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx.ext.napoleon",
    "site_api",
    "site_pages",
]
root_doc = "README"
include_patterns = ["*.md", "docs/*.md", "docs/site/*.rst", "docs/site/reference/*", "examples/*"]
# Sphinx would otherwise walk through these.
exclude_patterns = [".*", "build", "node_modules", "examples/.*"]
templates_path = [str(Path(__file__).parent / "templates")]
# A function that the templates call cannot be cached.
suppress_warnings = ["config.cache"]

# Docstrings quote Python strings in their prose.
smartquotes = False
myst_heading_anchors = 4
# The examples come with their outputs from executed_examples.py.
nb_execution_mode = "off"
nb_merge_streams = True

autodoc_typehints = "none"
autodoc_preserve_defaults = True
napoleon_google_docstring = False
# Types are prose, such as "array of shape (rows, features)", whose words must not become links.
napoleon_use_param = False
napoleon_use_rtype = False
napoleon_custom_sections = [("Attributes", "params_style")]
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = project
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
