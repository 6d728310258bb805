// Runs one search at a time in a worker, so that the page stays alive.
//
// A worker hears no message while it searches. So a search is stopped by ending its worker, and
// what it had found by then is its last progress.

export class Searcher {
  #worker = null;
  isBusy = false;
  #stopButton;
  #errorLine;

  // `section` has a button `.stop`, and a line `.error`.
  constructor(section) {
    this.#stopButton = section.querySelector('.stop');
    this.#errorLine = section.querySelector('.error');
  }

  // Calls the crate's function `name`, in place of any search that is running.
  run(name, args, { onProgress = () => {}, onResult, onStop, onError = () => {} }) {
    this.cancel();
    let latest;
    const fail = (message) => {
      // After a panic, the worker's memory cannot be trusted.
      this.cancel();
      this.#errorLine.textContent = message;
      onError();
    };
    this.#worker ??= new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    this.#worker.onerror = (event) => fail(event.message ?? 'The worker could not be loaded.');
    this.#worker.onmessage = ({ data }) => {
      if ('progress' in data) {
        onProgress((latest = data.progress));
      } else if ('error' in data) {
        fail(data.error);
      } else {
        this.#setBusy(false);
        onResult(data.result);
      }
    };
    this.#stopButton.onclick = () => {
      if (!this.isBusy) return;
      this.cancel();
      onStop(latest);
    };
    this.#setBusy(true);
    this.#worker.postMessage({ name, args });
  }

  // Ends the search that is running, if any, and tells nobody.
  cancel() {
    this.#errorLine.textContent = '';
    if (this.isBusy) {
      this.#setBusy(false);
      this.#worker.onmessage = null;
      this.#worker.terminate();
      this.#worker = null;
    }
  }

  #setBusy(isBusy) {
    this.isBusy = isBusy;
    // A button that is really disabled would drop the keyboard's focus.
    this.#stopButton.ariaDisabled = !isBusy;
  }
}

export const freshSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];
