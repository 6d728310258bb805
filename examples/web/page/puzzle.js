// A sliding puzzle to slide, shuffle or type, and its shortest solution step by step.

import { ARROWS, buttonsOf, neighbour } from './grid.js';
import { board, shuffled } from './pkg/web.js';
import { freshSeed, Searcher } from './searcher.js';

export default function puzzle(section) {
  const $ = (selector) => section.querySelector(selector);
  const [field, slider] = [$('form input'), $('.steps input')];
  const searcher = new Searcher(section);
  // The board that is shown, and the boards of its solution.
  let now, solution;

  function draw(text) {
    now = board(text);
    field.value = now.text;
    buttonsOf($('.board'), now.tiles.length, now.columns, slide).forEach((button, cell) => {
      button.textContent = now.tiles[cell] || '';
      button.className = now.tiles[cell] ? '' : 'blank';
      // The board as a whole takes the focus, since its tiles come and go.
      button.tabIndex = -1;
    });
  }

  // Shows a board that is no part of a solution. Bad text changes nothing but the error line.
  function begin(text) {
    try {
      draw(text);
    } catch (error) {
      $('.error').textContent = error.message;
      return false;
    }
    searcher.cancel();
    $('.steps').hidden = true;
    $('.swap').hidden = !now.unsolvable;
    say(now.unsolvable?.reason ?? (now.isSolved ? 'Solved.' : ''));
    return true;
  }

  function say(status, progress = '') {
    $('.status').textContent = status;
    $('.progress').textContent = progress;
  }

  function slide(cell) {
    const [, text] = now.slides.find(([from]) => from === cell) ?? [];
    const step = $('.steps').hidden ? -1 : solution.indexOf(text);
    if (step >= 0) stepTo(step);
    else if (text) begin(text);
    $('.board').focus({ preventScroll: true });
  }

  function solve() {
    if (!begin(field.value) || now.unsolvable || now.isSolved) return;
    say('Searching.');
    searcher.run('solve', [now.text, $('select').value], {
      onProgress: (progress) => ($('.progress').textContent = progress),
      onStop: (progress) => say('Stopped.', progress),
      onError: () => say(''),
      onResult({ boards, summary }) {
        say(summary);
        [solution, slider.max, $('.steps').hidden] = [boards, boards.length - 1, false];
        stepTo(0);
      },
    });
  }

  function stepTo(wanted) {
    // The slider keeps its value within the solution.
    slider.value = wanted;
    const step = slider.valueAsNumber;
    draw(solution[step]);
    const [cell] = now.slides.find(([, text]) => text === solution[step + 1]) ?? [];
    $('.board').children[cell]?.classList.add('best');
    const next = cell === undefined ? 'Solved.' : `Next, slide ${now.tiles[cell]}.`;
    $('output').textContent = `After move ${step} of ${slider.max}. ${next}`;
  }

  $('.board').onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const backwards = ARROWS[event.key].map((step) => -step);
    slide(neighbour(now.tiles.indexOf(0), backwards, now.tiles.length, now.columns));
  };
  $('form').onsubmit = (event) => {
    event.preventDefault();
    begin(field.value);
  };
  // A field of one line would run the rows of a pasted grid together.
  field.onpaste = (event) => {
    const text = event.clipboardData.getData('text');
    if (!text.trim().includes('\n')) return;
    event.preventDefault();
    begin(text);
  };
  field.oninput = () => ($('.error').textContent = '');
  $('select').onchange = () => searcher.isBusy && solve();
  $('.solve').onclick = solve;
  $('.shuffle').onclick = () => begin(shuffled(now.text, freshSeed()));
  $('.swap').onclick = () => begin(now.unsolvable.swapped) && $('.solve').focus();
  $('.back').onclick = () => stepTo(slider.valueAsNumber - 1);
  $('.next').onclick = () => stepTo(slider.valueAsNumber + 1);
  slider.oninput = () => stepTo(slider.valueAsNumber);
  begin(field.defaultValue);
}
