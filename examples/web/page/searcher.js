// Runs one search at a time in a worker, so that the page stays alive.
//
// A worker hears no message while it searches. So a search is stopped by ending its worker, and
// what it had found by then is its last progress.
//
// A worker that has built something worth keeping is asked to stop instead. Its search gets a
// ticket, a blob's URL, which the page revokes and the worker looks at with each progress. Shared
// memory would do too, but needs headers that a static host does not send.

import { clearError, showError } from './errors.js';

export class Searcher {
  #worker = null;
  #section;
  #keepsWorker;
  // The ticket of the search that is running.
  #ticket = null;

  // `section` has the buttons `.stop` and `.retry`, and a line `.error`. With `keepsWorker`, each
  // search must end when its progress function returns true.
  constructor(section, { keepsWorker = false } = {}) {
    this.#section = section;
    this.#keepsWorker = keepsWorker;
  }

  get isBusy() {
    return this.#ticket !== null;
  }

  // Calls the crate's function `name`, in place of any search that is running. `text` is what the
  // user typed for it, and `retry` starts it again after a fault that was not the user's.
  run(name, args, { text, retry, onProgress = () => {}, onResult, onStop, onError }) {
    this.cancel();
    let latest;
    const fail = (message, isFatal) => {
      this.#setTicket(null);
      // After a panic, the worker's memory cannot be trusted.
      if (isFatal) this.#endWorker();
      onError();
      showError(this.#section, message, isFatal ? { retry } : { text });
    };
    this.#worker ??= new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
    this.#worker.onerror = (event) => {
      event.preventDefault();
      fail(`The search failed: ${event.message || 'its worker could not be loaded'}.`, true);
    };
    this.#worker.onmessage = ({ data }) => {
      if (data.ticket !== this.#ticket) return;
      if ('progress' in data) {
        latest = data.progress;
        onProgress(latest);
      } else if ('error' in data) {
        fail(data.error, data.isFatal);
      } else {
        this.#setTicket(null);
        onResult(data.result);
      }
    };
    this.#section.querySelector('.stop').onclick = () => {
      if (!this.isBusy) return;
      this.cancel();
      onStop(latest);
    };
    this.#setTicket(URL.createObjectURL(new Blob()));
    this.#worker.postMessage({ name, args, ticket: this.#ticket, checksTicket: this.#keepsWorker });
  }

  // Ends the search that is running, if any, and tells nobody.
  cancel() {
    clearError(this.#section);
    if (this.isBusy && !this.#keepsWorker) this.#endWorker();
    this.#setTicket(null);
  }

  #endWorker() {
    this.#worker.onmessage = this.#worker.onerror = null;
    this.#worker.terminate();
    this.#worker = null;
  }

  #setTicket(ticket) {
    if (this.isBusy) URL.revokeObjectURL(this.#ticket);
    this.#ticket = ticket;
    // A button that is really disabled would drop the keyboard's focus.
    this.#section.querySelector('.stop').ariaDisabled = !this.isBusy;
  }
}

export const freshSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];
