// Calls a function of the crate for each message, and posts its progress and its result.

import init, * as crate from './pkg/web.js';

const ready = init();

onmessage = async ({ data: { name, args } }) => {
  try {
    await ready;
    postMessage({ result: crate[name](...args, (progress) => postMessage({ progress })) });
  } catch (error) {
    postMessage({ error: error.message });
  }
};
