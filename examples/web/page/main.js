// Starts each section, and shows the one that the address names.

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
}

// Without this, a mistake in a game of your own would show only in the console.
addEventListener('error', ({ message }) => {
  document.querySelector('section:not([hidden]) .error').textContent = message;
});

await init();
document.querySelector('#loading').hidden = true;
addEventListener('hashchange', show);
show();
