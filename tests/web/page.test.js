// Drives the page of examples/web in headless Chromium. SCREENSHOTS names a folder for pictures.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const WIDE = { width: 1100, height: 800 };
const PHONE = { width: 340, height: 740 };
const HARDEST = '0 12 9 13/15 11 10 14/3 7 2 5/4 8 6 1';
let server, address, browser;

before(async () => {
  const serve = fileURLToPath(new URL('../../examples/web/serve', import.meta.url));
  server = spawn(serve, ['0'], { stdio: ['ignore', 'pipe', 'ignore'] });
  for await (const line of createInterface(server.stdout)) {
    if ((address = line.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0])) break;
  }
  assert.ok(address, 'examples/web/serve failed');
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium']).toString().trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-quic'] });
});

after(async () => {
  await browser?.close();
  server.kill();
});

// Runs `drive` on one section, wide and at a phone's width.
function scenario(id, name, drive) {
  for (const viewport of [WIDE, PHONE]) {
    test(`${name}, ${viewport.width} wide`, async () => {
      const page = await browser.newPage({ viewport });
      const faults = [];
      page.on('pageerror', (error) => faults.push(error.message));
      page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
      page.on('request', (request) => request.url().includes(address) || faults.push(request.url()));
      await page.goto(`${address}/#${id}`);
      const $ = (selector) => page.locator(`#${id} ${selector}`);
      await $('h2').waitFor();
      await drive({
        page,
        $,
        says: (selector, hasText) => $(selector).filter({ hasText }).first().waitFor(),
        cells: () => $('.board button').allTextContents(),
        async look(moment) {
          const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
          assert.ok(overflow <= 0, `${moment} is ${overflow} pixels too wide`);
          const folder = process.env.SCREENSHOTS;
          if (folder) await page.screenshot({ path: `${folder}/${moment}-${viewport.width}.png`, fullPage: true });
        },
      });
      assert.deepEqual(faults, []);
      await page.close();
    });
  }
}

scenario('play', 'tic-tac-toe is played to its end by keyboard', async ({ page, $, says, cells, look }) => {
  await $('.stop[aria-disabled=true]').waitFor();
  assert.deepEqual(await cells(), Array(9).fill('draw'));
  await $('[name=hints]').focus();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  // Only the centre holds the draw against a corner.
  await says('.status', 'The bot played cell 5. Your move.');
  await $('.stop[aria-disabled=true]').waitFor();
  assert.deepEqual(await $('tr.best td').allTextContents(), ['cell 5', 'draw', 'best, played']);
  assert.equal(await $('tbody tr').filter({ hasText: 'X in 6' }).count(), 7);
  await look('tictactoe');

  for (const key of ['ArrowRight', 'Enter']) await page.keyboard.press(key);
  await says('.status', 'The bot played cell 3.');
  await $('.stop[aria-disabled=true]').waitFor();
  assert.deepEqual(await cells(), ['X', 'X', 'O', 'O in 2', 'O', 'O in 2', 'draw', 'O in 2', 'O in 2']);
  for (const key of ['ArrowLeft', 'ArrowDown', 'Space']) await page.keyboard.press(key);
  await says('.status', 'The bot played cell 7. The bot wins.');
  await $('.undo').click();
  await says('.status', 'Your move.');
  assert.equal((await cells()).filter((cell) => cell === 'X' || cell === 'O').length, 4);
});

scenario('play', 'a long Connect Four search shows progress, and moves when stopped', async ({ $, says, cells, look }) => {
  await $('[name=level]').selectOption('patient');
  await $('[name=game]').selectOption('connect-four');
  await $('[name=side]').selectOption('O');
  await says('.progress', /depth \d\d/);
  await says('.status', 'The bot is thinking.');
  await $('.stop').click();
  await says('.status', /The bot played column \d\. Your move\./);
  assert.equal(await $('tbody tr').count(), 7);

  // The search for the scores gives way to a move, and a stone falls to the bottom.
  await $('[name=level]').selectOption('strong');
  await $('.board button').first().click();
  await $('.board .X').nth(1).waitFor();
  await $('.stop[aria-disabled=true]').waitFor();
  assert.ok([28, 35].includes((await cells()).indexOf('O')));
  assert.equal(await $('.board .hint').count(), 7);
  await look('connect-four');

  // Even a stop at once gives a move that was searched.
  await $('.restart').evaluate((restart) => [restart, restart.parentNode.lastElementChild].forEach((button) => button.click()));
  await says('caption', 'depth 1,');
});

scenario('puzzle', 'a typed puzzle is solved and stepped through', async ({ page, $, says, cells, look }) => {
  await $('form input').fill('15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2');
  await $('.solve').press('Enter');
  await says('.status', '52 moves, and no solution is shorter');
  await $('.next').click();
  await says('output', 'After move 1 of 52.');
  await $('.board .best').click();
  await says('output', 'After move 2 of 52.');
  await look('solution');
  await $('.steps input').press('End');
  assert.equal((await cells()).join(' ').trim(), '1 2 3 4 5 6 7 8 9 10 11 12 13 14 15');

  await $('.board').press('ArrowRight');
  await $('.board button').filter({ hasText: '11' }).click();
  assert.equal(await $('form input').inputValue(), '1 2 3 4/5 6 7 8/9 10 0 12/13 14 11 15');
  for (const key of ['ArrowUp', 'ArrowUp', 'ArrowLeft']) await page.keyboard.press(key);
  await says('.status', 'Solved.');
  await $('.shuffle').click();
  await $('.solve').click();
  await says('.status', 'no solution is shorter');
});

scenario('puzzle', 'a long solve is stopped, and bad boards are explained', async ({ $, says, cells, look }) => {
  await $('select').selectOption('manhattan');
  await $('form input').fill(HARDEST);
  await $('.solve').click();
  await says('.progress', /at least \d\d moves/);
  await $('.stop').click();
  await says('.status', 'Stopped.');
  await says('.progress', /at least \d\d moves/);

  const shown = await cells();
  await $('form input').fill('1 2 3/4 <img> 6/7 8 0');
  await $('form input').press('Enter');
  await says('.error', /<img>.* is not a tile/);
  assert.deepEqual([await cells(), await $('img').count()], [shown, 0]);

  await $('form input').fill('1 2 3 4/5 6 7 8/9 10 11 12/13 15 14 0');
  await $('.solve').click();
  await says('.status', /unsolvable.*1 swap and 0 steps/);
  await look('unsolvable');
  await $('.swap').click();
  await says('.status', 'Solved.');

  await $('form input').evaluate((field) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text', '4 5 0\r\n1 2 3\r\n');
    field.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
  });
  await $('.solve').click();
  await says('.status', '21 moves');
});

scenario('trees', 'trees are drawn, and typed names stay text', async ({ $, says, look }) => {
  const draw = async (text) => {
    await $('textarea').fill(text);
    await $('.primary').press('Enter');
  };
  await says('.status', 'Value: 3. Cuts: 1 alpha, 0 beta.');
  await look('homework');
  await $('[name=min]').check();
  await says('.status', 'Value: 6.');
  await draw("['r', ('<img/src=x>', 2), ('</text>&\u0001', 7)]");
  await says('svg', '<img/src=x>');
  assert.equal(await $('img, parsererror').count(), 0);
  await draw('[[1, 2], [3');
  await says('.error', /closed|\]/);
  await draw(`${'['.repeat(900)}1${']'.repeat(900)}`);
  await says('.status', 'too deep');

  await $('[name=kind]').selectOption('tictactoe');
  await draw('.../.../...');
  await says('.status', /Value: \+1\..* 35 nodes/);
  await $('[name=pruning]').uncheck();
  await says('.status', /Value: \+1\..* 81 nodes/);
  await $('[name=kind]').selectOption('puzzle');
  await says('.status', 'Solved in 3 moves');
  await $('.fit').check();
  await look('least-cost');
});
