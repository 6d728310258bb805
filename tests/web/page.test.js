// Drives the page of examples/web in headless Chromium. SCREENSHOTS names a folder for pictures.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

const WIDE = { width: 1100, height: 800 };
const PHONE = { width: 375, height: 553 };
const NARROW = { width: 340, height: 740 };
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

// Runs `drive` on one section, wide and at the sizes of two phones.
function scenario(id, name, drive) {
  for (const viewport of [WIDE, PHONE, NARROW]) {
    test(`${name}, ${viewport.width} wide`, async () => {
      const page = await browser.newPage({ viewport, hasTouch: true });
      const faults = [];
      page.on('pageerror', (error) => faults.push(error.message));
      // A revoked ticket is how a worker is told to stop, and some tests withhold a file.
      const withheld = [];
      const isMeant = ({ url }) => url.startsWith('blob:') || withheld.some((file) => url.endsWith(file));
      page.on('console', (message) => {
        if (message.type() === 'error' && !isMeant(message.location())) faults.push(message.text());
      });
      page.on('request', (request) => request.url().includes(address) || faults.push(request.url()));
      await page.goto(`${address}/#${id}`);
      const $ = (selector) => page.locator(`#${id} ${selector}`);
      await $('h2').waitFor();
      await drive({
        page,
        $,
        says: (selector, hasText) => $(selector).filter({ hasText }).first().waitFor(),
        cells: () => $('.board button').allTextContents(),
        open: (query) => page.goto(`${address}/?${query}#${id}`),
        // Gives a function that lets the file through again.
        async withhold(file) {
          withheld.push(file);
          await page.context().route(`**/${file}`, (route) => route.fulfill({ status: 404 }));
          return () => page.context().unroute(`**/${file}`);
        },
        async inView(...selectors) {
          for (const selector of selectors) {
            const { x, y, width, height } = await $(selector).boundingBox();
            const fits = x >= 0 && y >= -1 && x + width <= viewport.width && y + height <= viewport.height + 1;
            assert.ok(fits, `${selector} is out of view, at ${x}, ${y}`);
          }
        },
        async look(moment) {
          const overflow = await page.evaluate('document.documentElement.scrollWidth - innerWidth');
          assert.ok(overflow <= 0, `${moment} is ${overflow} pixels too wide`);
          const folder = process.env.SCREENSHOTS;
          if (folder) await page.screenshot({ path: `${folder}/${moment}-${viewport.width}.png` });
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
  await page.locator('nav a').last().focus();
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

scenario('play', 'a double tap plays one move', async ({ page, $, says, open }) => {
  await page.clock.install({ time: 0 });
  await open('game=connect-four&level=easy&hints=false');
  await says('.status', 'Your move.');
  // With the page's clock held, the second tap comes at once, however long the worker takes.
  await page.clock.pauseAt(3_600_000);
  await $('.board button').first().tap();
  await $('.stop[aria-disabled=true]').waitFor();
  await page.clock.runFor(250);
  await $('.board button').first().tap();
  await page.clock.resume();
  await says('.status', /The bot played column \d\. Your move\./);
  assert.deepEqual([await $('.board .X').count(), await $('.board .O').count()], [1, 1]);
});

scenario('play', 'the address keeps the game, the puzzle and the tree', async ({ page, $, says, cells, open }) => {
  await $('[name=hints]').uncheck();
  await $('[name=level]').selectOption('casual');
  await $('[name=game]').selectOption('connect-four');
  await $('[name=side]').selectOption('O');
  await says('.status', 'Your move.');
  await $('.board button').first().click();
  await $('.board .X').nth(1).waitFor();
  const game = await cells();
  await page.click('nav [href="#puzzle"]');
  await page.selectOption('#puzzle select', 'manhattan');
  await page.fill('#puzzle form input', '1 2 3/4 5 6/0 7 8');
  await page.click('#puzzle form button');
  await page.click('nav [href="#trees"]');
  await page.fill('#trees textarea', '[[41, 42], [7]]');
  await page.click('#trees .primary');

  await page.reload();
  await page.locator('#trees .status', { hasText: 'Value: 41.' }).waitFor();
  await page.click('nav [href="#puzzle"]');
  await page.locator('#puzzle .board button').nth(8).filter({ hasText: '8' }).waitFor();
  assert.equal(await page.inputValue('#puzzle form input'), '1 2 3/4 5 6/0 7 8');
  assert.equal(await page.inputValue('#puzzle select'), 'manhattan');
  await page.click('nav [href="#play"]');
  await says('.status', 'Your move.');
  assert.deepEqual(await cells(), game);
  assert.deepEqual([await $('[name=level]').inputValue(), await $('[name=hints]').isChecked()], ['casual', false]);

  for (const moves of ['1-1', 'x', '4294967297']) {
    await open(`game=<img>&hints=false&moves=${moves}`);
    await says('.error', 'The address holds no game');
    assert.deepEqual(await cells(), Array(9).fill(''));
  }
});

scenario('play', 'a file that fails to load is reported, and can be tried again', async ({ page, $, says, open, withhold, inView, look }) => {
  for (const file of ['web_bg.wasm', 'web.js']) {
    const restore = await withhold(file);
    await open('hints=false');
    await page.getByText('The page could not be loaded.').waitFor();
    assert.ok(await page.locator('#loading').isHidden());
    await restore();
    await page.click('#failed button');
    await says('.status', 'Your move.');
  }
  for (const file of ['worker.js', 'web_bg.wasm']) {
    await open('hints=false');
    await says('.status', 'Your move.');
    const restore = await withhold(file);
    await $('.board button').first().click();
    await says('.error', 'could not be loaded');
    await says('.status', 'The bot cannot move.');
    await inView('.error', '.retry');
    await look('no-worker');
    await restore();
    await $('.retry').click();
    await says('.status', 'The bot played cell 5.');
    assert.ok((await $('.error').isHidden()) && (await $('.retry').isHidden()));
  }
});

scenario('play', 'the result, the winning line and the numbers are plain to see', async ({ page, $, says, open, inView, look }) => {
  const winning = () => $('.board button').evaluateAll((all) => all.flatMap((one, cell) => (one.matches('.winning') ? [cell + 1] : [])));
  const level = () => $('[name=level] option:checked').evaluate((option) => option.label);
  await open('moves=1-4-2-5');
  await $('.board button').nth(2).tap();
  await says('.status', 'You win.');
  assert.deepEqual(await winning(), [1, 2, 3]);
  assert.equal(await $('.board button').nth(6).evaluate((cell) => getComputedStyle(cell, '::before').content), '"7"');
  assert.equal(await level(), 'Master: perfect');
  await inView('.status', '.board', '.restart');
  await look('three');

  await open('game=connect-four&moves=36-37-30-38-39-31-24-32-25-42');
  await $('.board button').nth(3).tap();
  await says('.status', 'You win.');
  assert.deepEqual(await winning(), [18, 24, 30, 36]);
  assert.equal(await $('.numbers').textContent(), '1234567');
  assert.equal(await level(), 'Master: 1 s');
  await inView('.status', '.numbers', '.board', '.restart');
  assert.equal(await page.evaluate('scrollY'), 0);
  await look('four');
});

scenario('puzzle', 'the end of a search leaves typing alone, and an old error goes', async ({ $, says, inView, look }) => {
  // In one task, so that the typing is sure to come before the result.
  await $('.solve').evaluate((solve) => {
    solve.click();
    const field = document.querySelector('#puzzle form input');
    field.value = '1 2 3/4';
    field.dispatchEvent(new Event('input'));
  });
  await says('.status', 'no solution is shorter');
  assert.equal(await $('form input').inputValue(), '1 2 3/4');
  await $('form input').press('Enter');
  assert.equal(await $('.error').textContent(), 'The row “4” has 1 tile, but the other rows have 3');
  await $('.next').click();
  assert.equal(await $('.error').textContent(), '');

  await $('.solve').click();
  await says('.status', 'no solution is shorter');
  await inView('.board', '.status', '.back', '.next');
  await look('steps');
});

scenario('puzzle', 'Stop keeps the pattern databases', async ({ page, $, says }) => {
  await $('form input').fill(HARDEST);
  await $('.solve').click();
  await says('.progress', /at least \d\d moves/);
  await $('.stop').click();
  await says('.status', 'Stopped.');
  await $('.progress').evaluate((line) => {
    globalThis.told = [];
    const note = (changes) => told.push(...changes.flatMap(({ addedNodes }) => [...addedNodes].map(({ data }) => data)));
    new MutationObserver(note).observe(line, { childList: true });
  });
  await $('form input').fill('1 2 3 4/5 6 0 8/9 10 7 11/13 14 15 12');
  await $('.solve').click();
  await says('.status', '3 moves, and no solution is shorter');
  assert.deepEqual((await page.evaluate('told')).filter((text) => text.includes('Building')), []);
});

scenario('trees', 'a tree opens at its root, large enough to read', async ({ page, $, says, inView, look }) => {
  const draw = async (text) => {
    await $('textarea').fill(text);
    await $('.primary').click();
  };
  const root = 'svg rect >> nth=1';
  for (const name of ['f(x)', 'a,b']) {
    await draw(`['${name}',1,2]`);
    await says('svg text', name);
    await inView(root);
    assert.ok((await $('svg').getAttribute('width')) <= 343, 'the legend sets the width');
  }
  await look('small-tree');
  await draw('[1, x]');
  await says('.error', /^Column 5: “x” is not/);
  await draw('[1,\nx]');
  await says('.error', /^Line 2, column 1: /);
  await $('textarea').fill('[1]');
  assert.equal(await $('.error').textContent(), '');

  await $('[name=kind]').selectOption('tictactoe');
  await $('[name=pruning]').uncheck();
  await draw('.../.../...');
  await says('.status', '81 nodes');
  await inView(root, '.status');
  const scale = await $('svg').evaluate((svg) => svg.getBoundingClientRect().width / svg.getAttribute('width'));
  assert.ok(scale * 13 >= 10, `its letters have ${scale * 13} pixels`);
  await look('large-tree');
  await $('.fit').check();
  await $('.fit').uncheck();
  await $('.picture').scrollIntoViewIfNeeded();
  await inView(root);
  assert.equal(await page.locator('parsererror').count(), 0);
});
