"""MkDocs hooks for the pages that are not Markdown files in docs/.

Those are the README, the changelog, the examples, and the tutorial, which is run first.
Links in all pages are written for the repository, so that they also work without the site.
"""

import html
import posixpath
import re
from functools import cache
from pathlib import Path

import nbformat
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page
from nbclient import NotebookClient
from nbconvert import MarkdownExporter

from gmatch.solving.precompiling import compile_everything
from gmatch.support.cpus import usable_cores

ROOT = Path(__file__).parents[1]
TUTORIAL = "docs/tutorial.ipynb"
#: From a path in the repository to its page.
PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md", TUTORIAL: "tutorial.md"}
PAGES |= {
    f"examples/{each.name}": f"examples/{each.stem}.md" for each in ROOT.glob("examples/*.py")
}
SOURCES = {page: source for source, page in PAGES.items()}


def restyle(shown: dict[str, str]) -> None:
    """Plain results must not look like code to copy, and the theme styles only bare tables."""
    if shown.keys() == {"text/plain"}:
        shown["text/html"] = f"<pre><samp>{html.escape(shown['text/plain'])}</samp></pre>"
    elif "text/html" in shown:
        bare = shown["text/html"].replace(' border="1" class="dataframe"', "")
        shown["text/html"] = bare.replace(' style="overflow-x:auto"', "")  # The theme scrolls.


@cache
def executed(notebook_text: str) -> tuple[str, dict[str, bytes]]:
    """Its Markdown, and its pictures by file name."""
    compile_everything(usable_cores())  # Or the page would say that gmatch is compiling.
    notebook = NotebookClient(nbformat.reads(notebook_text, 4)).execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            restyle(output.get("data", {}))
    markdown, resources = MarkdownExporter().from_notebook_node(notebook)
    return markdown, resources["outputs"]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, page in PAGES.items():
        text = (ROOT / source).read_text("utf-8")
        if source == TUTORIAL:
            text, pictures = executed(text)
            for name, picture in pictures.items():
                files.append(File.generated(config, name, content=picture))
        elif source.endswith(".py"):
            text = f"# {source}\n\n```python\n{text}```\n"
        files.append(File.generated(config, page, content=text))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    here = page.file.src_uri
    folder = posixpath.dirname(SOURCES.get(here, f"docs/{here}"))

    def relinked(link: re.Match[str]) -> str:
        source = posixpath.normpath(posixpath.join(folder, link[1]))
        target = PAGES.get(source, source.removeprefix("docs/"))
        return "](" + posixpath.relpath(target, posixpath.dirname(here) or ".")

    return re.sub(r"\]\(([\w./-]+\.(?:md|ipynb|png|py))", relinked, markdown)
