// The library's picture of a search.

import { recall, recallChoices, remember, rememberChoices } from './address.js';
import { clearError } from './errors.js';
import { Searcher } from './searcher.js';

// A picture shrinks to fit the page, but not so far that its letters are under 10 pixels.
const MIN_SCALE = 0.8;

// Servers refuse a much longer address.
const MAX_KEPT_LETTERS = 2000;

export default function trees(section) {
  const $ = (selector) => section.querySelector(selector);
  const { kind, text, depth, pruning, min } = $('form').elements;
  const searcher = new Searcher(section);
  // Each kind keeps what was typed for it.
  const kinds = {
    homework: { prompt: 'The leaves’ values, in nested lists', text: '[[3, 12, 8], [2, 4, 6], [14, 5, 2]]' },
    tictactoe: { prompt: 'The board, with / between rows and . for a free cell', text: 'XOX/.O./...' },
    puzzle: { prompt: 'The board, with / between rows and 0 for the blank', text: '1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12' },
  };

  function changeKind() {
    $('.prompt').textContent = kinds[kind.value].prompt;
    text.value = kinds[kind.value].text;
    for (const label of section.querySelectorAll('[data-for]')) {
      label.hidden = label.control.disabled = !label.dataset.for.includes(kind.value);
    }
    $('form').requestSubmit();
  }

  function show({ svg, text, summary }) {
    $('.status').textContent = summary;
    $('pre').textContent = text;
    // The library escapes all text in a picture.
    $('.picture').replaceChildren(new DOMParser().parseFromString(svg, 'image/svg+xml').documentElement);
    URL.revokeObjectURL($('a').href);
    $('a').href = URL.createObjectURL(new Blob([svg], { type: 'image/svg+xml' }));
    $('.result').hidden = false;
    $('svg').style.setProperty('--readable', `${MIN_SCALE * $('svg').getAttribute('width')}px`);
    showRoot();
  }

  // The root's card comes first after the paper.
  function showRoot() {
    const root = $('.picture').querySelectorAll('rect')[1];
    const frame = $('.picture').getBoundingClientRect();
    const { left, width, bottom } = root.getBoundingClientRect();
    $('.picture').scrollBy(left + width / 2 - (frame.left + frame.width / 2), -$('.picture').scrollTop);
    // On a phone, the form fills the screen.
    if (bottom > innerHeight * 0.8) $('.status').scrollIntoView();
  }

  $('form').onsubmit = (event) => {
    event.preventDefault();
    $('.status').textContent = 'Searching.';
    $('.result').hidden = true;
    const question = {
      kind: kind.value,
      text: text.value,
      depth: depth.disabled ? 0 : depth.valueAsNumber,
      isPruning: pruning.checked,
      isMinFirst: min.checked,
    };
    rememberChoices(kind, pruning, min);
    remember({ depth: depth.value, tree: text.value.length <= MAX_KEPT_LETTERS ? text.value : '' });
    searcher.run('draw', [question], {
      text: text.value,
      retry: () => $('form').requestSubmit(),
      onResult: show,
      onStop: () => ($('.status').textContent = 'Stopped.'),
      onError: () => ($('.status').textContent = ''),
    });
  };
  text.oninput = () => {
    kinds[kind.value].text = text.value;
    clearError(section);
  };
  $('.fit').onchange = showRoot;
  depth.onchange = pruning.onchange = min.onchange = () => $('form').requestSubmit();
  kind.onchange = changeKind;

  recallChoices(kind, pruning, min);
  kinds[kind.value].text = recall('tree') ?? kinds[kind.value].text;
  depth.value = recall('depth') ?? depth.value;
  changeKind();
}
