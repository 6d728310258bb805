// Starts each section, and shows the one that the address names.

import { remember } from './address.js';
import { showError } from './errors.js';
import init from './pkg/web.js';
import play from './play.js';
import puzzle from './puzzle.js';
import trees from './trees.js';

const waiting = { play, puzzle, trees };
const sections = [...document.querySelectorAll('section')];

function show() {
  const shown = sections.find(({ id }) => location.hash === `#${id}`) ?? sections[0];
  for (const section of sections) {
    section.hidden = section !== shown;
    const link = document.querySelector(`nav [href="#${section.id}"]`);
    link.setAttribute('aria-current', section === shown ? 'page' : 'false');
  }
  waiting[shown.id]?.(shown);
  delete waiting[shown.id];
  // Going back brings an older address, but the sections stay as they are.
  remember();
}

await init();
document.querySelector('#loading').hidden = true;
// Without this, a mistake in a game of your own would show only in the console.
addEventListener('error', ({ message }) => showError(document.querySelector('section:not([hidden])'), message));
addEventListener('hashchange', show);
show();
