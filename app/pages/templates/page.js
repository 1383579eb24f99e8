"use strict";
// The pages work without this. It adds dropping, live progress, and reading a file again.

// The server keeps no files, so uploads swap the page in place and the file stays here.
async function upload(form) {
  const status = form.querySelector("[role=status]");
  const { files } = form.elements.file;
  const body = new FormData(form);
  status.textContent = `Reading ${files[0].name}…`;
  form.inert = true;
  try {
    const answer = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" } });
    if (!answer.headers.get("content-type").includes("html")) {
      status.textContent = (await answer.json()).detail;
      return;
    }
    const next = new DOMParser().parseFromString(await answer.text(), "text/html");
    document.title = next.title;
    document.querySelector("main").replaceWith(next.querySelector("main"));
    history.pushState(null, "", answer.redirected ? answer.url : "/");
    addEventListener("popstate", () => location.reload(), { once: true });
    scrollTo(0, 0);
    for (const input of document.querySelectorAll("[type=file]")) input.files = files;
    document.querySelector("[aria-invalid]")?.focus();
  } catch {
    status.textContent = "The file could not be sent. Check the connection, and choose it again.";
  } finally {
    form.inert = false;
    if (form.isConnected) form.elements.file.value = "";
  }
}

async function watch(bar) {
  const status = document.querySelector("[role=status]");
  for (;;) {
    try {
      const answer = await fetch(`/v1/jobs/${bar.dataset.job}`, { headers: { Prefer: "wait=0.5" } });
      if (answer.status === 401 || answer.status === 404) return location.reload();
      if (!answer.ok) throw new Error(answer.statusText);
      const job = await answer.json();
      if (job.finished_at) return location.reload();
      bar.value = job.progress;
      status.textContent =
        job.status === "queued" ? "Waiting for a worker…" : `Running: ${Math.round(100 * job.progress)}%`;
    } catch {
      await new Promise((resume) => setTimeout(resume, 2000));
      status.textContent = "The server is not answering. Trying again…";
    }
  }
}

addEventListener("submit", (event) => {
  const form = event.target;
  if ("upload" in form.dataset) {
    event.preventDefault();
    upload(form);
  } else if (form.dataset.confirm && !confirm(form.dataset.confirm)) {
    event.preventDefault();
  }
});
addEventListener("change", ({ target }) => {
  if (target.matches(".drop input") && target.files.length) upload(target.form);
});
addEventListener("click", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  const boxes = [...target.form.elements.series];
  const ticked = !boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = ticked;
});

const drop = document.querySelector(".drop");
if (drop) {
  // A file counts wherever it lands, or a near miss would make the browser leave the page for it.
  for (const name of ["dragover", "dragleave", "drop"]) {
    addEventListener(name, (event) => {
      if (!drop.isConnected) return;
      event.preventDefault();
      drop.classList.toggle("over", name === "dragover");
      if (name === "drop" && event.dataTransfer.files.length) {
        drop.elements.file.files = event.dataTransfer.files;
        upload(drop);
      }
    });
  }
}
document.querySelectorAll("progress[data-job]").forEach(watch);
