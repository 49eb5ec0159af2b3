// Lets projector.js show a value in place of a parameter's, without changing the model or notifying the server.
// Returns a function that gives the value to show. An override of null restores the parameter's own value.
function watchOverride(model, parameter, onChange) {
  let override = null;
  const listener = (event) => ((override = event.detail), onChange());
  addEventListener(model.override_event, listener);
  model.on("remove", () => removeEventListener(model.override_event, listener));
  return () => override ?? model[parameter];
}
