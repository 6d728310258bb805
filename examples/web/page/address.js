// What the sections keep in the address, so that it survives a reload and can be shared.

const kept = new URLSearchParams(location.search);

export const recall = (name) => kept.get(name);

// An empty value takes its name out of the address.
export function remember(values = {}) {
  for (const [name, value] of Object.entries(values)) {
    if (value === '') kept.delete(name);
    else kept.set(name, value);
  }
  const address = new URL(location);
  address.search = kept;
  history.replaceState(null, '', address);
}

// Sets each select or checkbox to what the address has under its name, if it can take that.
export function recallChoices(...controls) {
  for (const control of controls) {
    const value = recall(control.name);
    if (control.type === 'checkbox') control.checked = value ? value === 'true' : control.defaultChecked;
    else if ([...control.options].some((option) => option.value === value)) control.value = value;
  }
}

export function rememberChoices(...controls) {
  const entry = (control) => [control.name, control.type === 'checkbox' ? control.checked : control.value];
  remember(Object.fromEntries(controls.map(entry)));
}
