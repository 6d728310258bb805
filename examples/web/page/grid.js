// A board of buttons. They stay from one position to the next, so the keyboard's focus does too.

// The rows and columns that each arrow key goes.
export const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

// Gives `board` so many buttons, and returns them.
export function buttonsOf(board, count, columns, onClick) {
  board.parentNode.style.setProperty('--columns', columns);
  board.parentNode.style.setProperty('--rows', count / columns);
  if (board.children.length !== count) {
    board.replaceChildren(...Array.from({ length: count }, () => document.createElement('button')));
  }
  const buttons = [...board.children];
  buttons.forEach((button, cell) => (button.onclick = () => onClick(cell)));
  return buttons;
}

// The cell that lies so many rows down and columns to the right, if there is one.
export function neighbour(cell, [down, right], count, columns) {
  const column = (cell % columns) + right;
  const next = cell + down * columns + right;
  return column >= 0 && column < columns && next >= 0 && next < count ? next : undefined;
}
