// A game against the bot, with the score of each move.

import { recall, recallChoices, remember, rememberChoices } from './address.js';
import { showError } from './errors.js';
import { ARROWS, buttonsOf, neighbour } from './grid.js';
import { analyse, position } from './pkg/web.js';
import { freshSeed, Searcher } from './searcher.js';

const LEVELS = {
  easy: { depth: 1, seconds: 1, skill: 0.5 },
  casual: { depth: 2, seconds: 1, skill: 0.85 },
  strong: { depth: 6, seconds: 5, skill: 1 },
  master: { seconds: 1, skill: 1 },
  patient: { seconds: 60, skill: 1 },
};

// The games that a level with no depth limit searches to the end, so that it never errs.
const SMALL_GAMES = ['tictactoe'];

// The bot moves no sooner than this after a tap, so that the second half of a double tap falls in
// its turn and is ignored.
const DOUBLE_TAP_MILLISECONDS = 500;

export default function play(section) {
  const $ = (selector) => section.querySelector(selector);
  const { game, level, side, hints } = $('form').elements;
  const searcher = new Searcher(section);
  // The cells that were filled, in order; what they have led to; and the bot's last choice.
  let history, now, reply;
  let tappedAt = -Infinity;
  let pause;

  function goTo(moves, botsScores) {
    now = position(game.value, moves);
    history = moves;
    reply = botsScores;
    remember({ moves: moves.map((cell) => cell + 1).join('-') });
    $('.undo').ariaDisabled = beforeMyLastMove() === undefined;
    drawLevels();
    drawReply();
    think();
  }

  function beforeMyLastMove() {
    const earlier = history.map((_, length) => history.slice(0, length));
    return earlier.findLast((moves) => position(game.value, moves).toMove === side.value);
  }

  function status() {
    const played = reply?.moves.find(({ cell }) => cell === reply.pick);
    const news = played ? `The bot played ${played.name}. ` : '';
    if (now.toMove) return now.toMove === side.value ? `${news}Your move.` : 'The bot is thinking.';
    if (!now.winner) return `${news}It is a draw.`;
    return news + (now.winner === side.value ? 'You win.' : 'The bot wins.');
  }

  function think() {
    searcher.cancel();
    clearTimeout(pause);
    rememberChoices(game, level, side, hints);
    $('.status').textContent = status();
    drawBoard();
    $('.progress').textContent = '';
    const isBotsTurn = now.toMove !== side.value;
    if (!now.toMove || !(isBotsTurn || hints.checked)) return;

    const show = (scores) => {
      $('.progress').textContent = `Searched to ${scores.summary}.`;
      if (!isBotsTurn) drawBoard(scores.moves);
    };
    const finish = (scores) => {
      show(scores);
      const wait = tappedAt + DOUBLE_TAP_MILLISECONDS - performance.now();
      if (isBotsTurn) pause = setTimeout(() => goTo([...history, scores.pick], scores), wait);
    };
    const args = [game.value, history, { ...LEVELS[level.value], seed: freshSeed() }];
    // For a stop that comes before the worker's first word. One ply is quick enough for the page.
    const glance = () => analyse(game.value, history, { ...args[2], depth: 1 }, () => {});
    const onStop = (scores) => finish(scores ?? glance());
    const onError = () => isBotsTurn && ($('.status').textContent = 'The bot cannot move.');
    searcher.run('analyse', args, { onProgress: show, onResult: finish, onStop, onError, retry: think });
  }

  function choose(clicked) {
    const isMeant = (cell) => (now.hasGravity ? (cell - clicked) % now.columns === 0 : cell === clicked);
    const cell = now.playable.find(isMeant);
    if (cell === undefined || now.toMove !== side.value) return;
    tappedAt = performance.now();
    goTo([...history, cell]);
  }

  function drawBoard(scores = []) {
    const { cells, columns, hasGravity } = now;
    // A move is named by its column where stones fall, and elsewhere by its cell.
    const number = (_, column) => Object.assign(document.createElement('span'), { textContent: column + 1 });
    $('.numbers').replaceChildren(...Array.from({ length: hasGravity ? columns : 0 }, number));
    buttonsOf($('.board'), cells.length, columns, choose).forEach((button, cell) => {
      const scored = scores.find((move) => move.cell === cell);
      const place = `row ${Math.floor(cell / columns) + 1}, column ${(cell % columns) + 1}`;
      button.textContent = scored?.score ?? cells[cell];
      button.className = scored ? 'hint' : cells[cell];
      button.classList.toggle('best', Boolean(scored?.isBest));
      button.classList.toggle('last', cell === history.at(-1));
      button.classList.toggle('winning', now.winningCells.includes(cell));
      button.dataset.number = hasGravity ? '' : cell + 1;
      button.tabIndex = now.playable.includes(cell) ? 0 : -1;
      button.ariaLabel = `${place}: ${cells[cell] || 'empty'}${scored ? `, scores ${scored.score}` : ''}`;
    });
  }

  function drawLevels() {
    for (const option of level.options) {
      const isPerfect = SMALL_GAMES.includes(game.value) && !LEVELS[option.value].depth;
      option.label = isPerfect ? option.text.replace(/:.*/, ': perfect') : option.text;
    }
  }

  function drawReply() {
    $('table').hidden = !reply;
    $('caption').textContent = reply ? `What the bot saw: ${reply.summary}` : '';
    $('tbody').replaceChildren();
    for (const { cell, name, score, isBest } of reply?.moves ?? []) {
      const row = $('tbody').insertRow();
      const notes = [isBest && 'best', cell === reply.pick && 'played'].filter(Boolean);
      row.classList.toggle('best', isBest);
      for (const text of [name, score, notes.join(', ')]) row.insertCell().textContent = text;
    }
  }

  $('.board').onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const buttons = [...$('.board').children];
    buttons[neighbour(buttons.indexOf(event.target), ARROWS[event.key], buttons.length, now.columns)]?.focus();
  };
  $('.undo').onclick = () => {
    const moves = beforeMyLastMove();
    if (moves) goTo(moves);
  };
  $('.restart').onclick = game.onchange = side.onchange = () => goTo([]);
  level.onchange = think;
  hints.onchange = () => (now.toMove === side.value ? think() : rememberChoices(hints));

  recallChoices(game, level, side, hints);
  try {
    goTo(recall('moves')?.split('-').map((number) => (/^\d{1,4}$/.test(number) ? number - 1 : -1)) ?? []);
  } catch {
    goTo([]);
    showError(section, 'The address holds no game, since one of its moves is not legal. This is a new one.');
  }
}
