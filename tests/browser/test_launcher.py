import json
import shutil

import pytest

from adaptshot.data import SAMPLES

playwright = pytest.importorskip("playwright.sync_api")

# Sends the kernel a 20 MB message, as ipywidgets' FileUpload would, and waits for its answer.
LARGE_MESSAGE = """async () => {
    const [kernel] = await (await fetch("/api/kernels")).json();
    const socket = new WebSocket(`ws://${location.host}/api/kernels/${kernel.id}/channels`);
    const header = {msg_id: "1", msg_type: "kernel_info_request", session: "s", version: "5.3"};
    const metadata = {padding: "x".repeat(20e6)};
    const message = {channel: "shell", header, parent_header: {}, metadata, content: {}};
    socket.onopen = () => socket.send(JSON.stringify(message));
    return new Promise((resolve) => {
        socket.onclose = () => resolve("dropped");
        socket.onmessage = ({data}) => data.includes?.("kernel_info_reply") && resolve("answered");
    });
}"""


def test_a_folders_workbench_starts_by_itself_and_no_other_code_does(start_lab, page, tmp_path):
    photos = shutil.copytree(SAMPLES / "queries", tmp_path / "Amani's café #2 (50%)")
    lab = start_lab(photos)
    page.goto(lab.url)
    playwright.expect(page.locator(".jp-OutputArea img").first).to_be_visible()
    playwright.expect(page.locator(".Toastify__toast")).to_have_count(0)
    assert page.evaluate(LARGE_MESSAGE) == "answered"

    ours = next(lab.folder.glob("Workbench*.ipynb"))
    notebook = json.loads(ours.read_bytes())
    code = "".join(notebook["cells"][0]["source"]) + "\nopen('it ran', 'a').write('x')"
    notebook["cells"][0].update(source=code, outputs=[], execution_count=None)
    (lab.folder / "edited.ipynb").write_text(json.dumps(notebook))
    page.goto(lab.url.partition("/doc/")[0] + "/doc/workspaces/other/tree/edited.ipynb")
    playwright.expect(page.get_by_text("| Idle")).to_be_visible()
    # Run by hand, it is the kernel's first cell; so nothing ran before.
    page.locator(".jp-Cell .cm-content").first.click()
    page.keyboard.press("Control+Enter")
    playwright.expect(page.locator(".jp-OutputArea-output")).to_have_text("1")
    assert (lab.folder / "it ran").read_text() == "x"
