// Runs the Workbench's cell, so that someone who has never seen a notebook has nothing to press.
// It runs only the code that `adaptshot lab` wrote for this start: never an edited or foreign cell.
(() => {
  const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  const started = new WeakSet();

  async function start(app, panel) {
    if (!panel?.sessionContext || !panel.content?.model?.cells || started.has(panel)) return;
    started.add(panel);
    await panel.context.ready;
    await panel.sessionContext.ready;
    const sources = [...panel.content.model.cells].map((cell) => cell.sharedModel.getSource());
    const filled = sources.filter((source) => source.trim());
    if (filled.length !== 1 || filled[0] !== config.adaptshotRunOnOpening) return;
    if (app.shell.currentWidget !== panel) return void started.delete(panel);
    app.shell.collapseLeft();
    await app.commands.execute("notebook:run-all-cells");
    // Saved now, the notebook does not ask about unsaved changes when the tab is closed.
    await panel.context.save();
  }

  const plugin = {
    id: "adaptshot-launcher:run-on-opening",
    autoStart: true,
    activate(app) {
      app.restored.then(() => {
        app.shell.currentChanged.connect(() => start(app, app.shell.currentWidget));
        start(app, app.shell.currentWidget);
      });
    },
  };

  // The container that JupyterLab expects of a prebuilt extension. With no imports, it needs no build.
  (window._JUPYTERLAB ??= {})["adaptshot-launcher"] = {
    init: async () => {},
    get: async () => () => ({ __esModule: true, default: plugin }),
  };
})();
