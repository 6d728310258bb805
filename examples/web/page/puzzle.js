// A sliding puzzle to slide, shuffle or type, and its shortest solution step by step.

import { recall, recallChoices, remember, rememberChoices } from './address.js';
import { clearError, showError } from './errors.js';
import { ARROWS, buttonsOf, neighbour } from './grid.js';
import { board, shuffled } from './pkg/web.js';
import { freshSeed, Searcher } from './searcher.js';

export default function puzzle(section) {
  const $ = (selector) => section.querySelector(selector);
  const field = $('form input');
  const slider = $('.steps input');
  // The worker holds the pattern databases.
  const searcher = new Searcher(section, { keepsWorker: true });
  // The board that is shown, and the boards of its solution.
  let now, solution;
  // Whether the field has been edited since it last showed the board.
  let isTyping = false;

  function draw(text) {
    now = board(text);
    buttonsOf($('.board'), now.tiles.length, now.columns, slide).forEach((button, cell) => {
      button.textContent = now.tiles[cell] || '';
      button.className = now.tiles[cell] ? '' : 'blank';
      // The board as a whole takes the focus, since its tiles come and go.
      button.tabIndex = -1;
    });
  }

  // For what the user does, and not for the end of a search, which must not disturb typing.
  function adopt() {
    field.value = now.text;
    isTyping = false;
    clearError(section);
    remember({ board: now.text });
  }

  // Shows a board that is no part of a solution. Bad text changes nothing but the error line.
  function begin(text) {
    try {
      draw(text);
    } catch (error) {
      showError(section, error.message, { text });
      return false;
    }
    searcher.cancel();
    adopt();
    $('.steps').hidden = true;
    $('.swap').hidden = !now.unsolvable;
    say(now.unsolvable?.reason ?? (now.isSolved ? 'Solved.' : ''));
    if (now.unsolvable) $('.swap').scrollIntoView({ block: 'nearest' });
    return true;
  }

  function say(status, progress = '') {
    $('.status').textContent = status;
    $('.progress').textContent = progress;
  }

  function slide(cell) {
    const [, text] = now.slides.find(([from]) => from === cell) ?? [];
    const step = $('.steps').hidden ? -1 : solution.indexOf(text);
    if (step >= 0) move(step);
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
      retry: solve,
      onResult({ boards, summary }) {
        say(summary);
        solution = boards;
        slider.max = boards.length - 1;
        $('.steps').hidden = false;
        stepTo(0);
        if (!isTyping) $('.steps').scrollIntoView({ block: 'nearest' });
      },
    });
  }

  function move(step) {
    stepTo(step);
    adopt();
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
  field.oninput = () => {
    isTyping = true;
    clearError(section);
  };
  $('select').onchange = () => {
    rememberChoices($('select'));
    if (searcher.isBusy) solve();
  };
  $('.solve').onclick = solve;
  $('.shuffle').onclick = () => begin(shuffled(now.text, freshSeed()));
  $('.swap').onclick = () => begin(now.unsolvable.swapped) && $('.solve').focus();
  $('.back').onclick = () => move(slider.valueAsNumber - 1);
  $('.next').onclick = () => move(slider.valueAsNumber + 1);
  slider.oninput = () => stepTo(slider.valueAsNumber);
  // Not at each step of a drag, since browsers limit how often the address may change.
  slider.onchange = adopt;

  recallChoices($('select'));
  const shared = recall('board');
  begin(field.defaultValue);
  if (shared) {
    field.value = shared;
    begin(shared);
  }
}
