// The library's picture of a search.

import { Searcher } from './searcher.js';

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
    // A wide picture opens at its root, whose card comes first after the paper.
    const root = $('.picture').querySelectorAll('rect')[1].getBBox();
    $('.picture').scrollTo(root.x + (root.width - $('.picture').clientWidth) / 2, 0);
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
    searcher.run('draw', [question], {
      onResult: show,
      onStop: () => ($('.status').textContent = 'Stopped.'),
      onError: () => ($('.status').textContent = ''),
    });
  };
  text.oninput = () => (kinds[kind.value].text = text.value);
  depth.onchange = pruning.onchange = min.onchange = () => $('form').requestSubmit();
  kind.onchange = changeKind;
  changeKind();
}
