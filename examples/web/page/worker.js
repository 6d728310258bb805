// Calls a function of the crate for each message, and posts its progress and its result.

import init, * as crate from './pkg/web.js';

const isLoaded = init().then(() => true, () => false);

// A look at the ticket takes milliseconds, and progress can come much more often than that.
const CHECK_MILLISECONDS = 50;

// A synchronous request is the one way to look outside without leaving the search.
function isRevoked(ticket) {
  try {
    const request = new XMLHttpRequest();
    request.open('GET', ticket, false);
    request.send();
    return false;
  } catch {
    return true;
  }
}

onmessage = async ({ data: { name, args, ticket, checksTicket } }) => {
  let nextCheck = 0;
  const onProgress = (progress) => {
    postMessage({ ticket, progress });
    if (!checksTicket || performance.now() < nextCheck) return false;
    const mustStop = isRevoked(ticket);
    nextCheck = performance.now() + CHECK_MILLISECONDS;
    return mustStop;
  };
  if (!(await isLoaded)) {
    postMessage({ ticket, error: 'The search failed: its WebAssembly could not be loaded.', isFatal: true });
    return;
  }
  try {
    postMessage({ ticket, result: crate[name](...args, onProgress) });
  } catch (error) {
    // The crate refuses bad input with a plain Error; a panic or a full stack throws another kind.
    postMessage({ ticket, error: error.message, isFatal: error.constructor !== Error });
  }
};
