// A section's line `.error`, and its button `.retry`.

// The library's messages are written for a terminal and a file. `text` is the input, if any.
export function showError(section, message, { text = '', retry } = {}) {
  const placed = /[\r\n]/.test(text.trim()) ? message : message.replace(/^line \d+[:,] /, '');
  const plain = placed.replace(/`(.+?)`/g, '“$1”').replace(/^./, (first) => first.toUpperCase());
  section.querySelector('.error').textContent = plain;
  const button = section.querySelector('.retry');
  button.hidden = !retry;
  button.onclick = retry;
  if (message) (retry ? button : section.querySelector('.error')).scrollIntoView({ block: 'nearest' });
}

export const clearError = (section) => showError(section, '');
