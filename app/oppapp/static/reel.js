// Reads the reels that charts/reel.py packs, and puts their frames on the page.
const GAP = -(2 ** 30);

// Gives a function from a frame's name to its parts: a Map from each part's name to its value, as Bokeh would send it.
async function unpackReel(packed) {
  const deflated = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const content = await new Response(new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
  let end = 4 + new DataView(content).getUint32(0, true);
  const index = JSON.parse(new TextDecoder().decode(content.slice(4, end)));
  const arrays = new Map(index.arrays.map(([number, size, ...form]) => [number, [end, (end += size), ...form]]));

  function array(start, stop, dtype, shape, origin, unit) {
    let data = new Uint8Array(content.slice(start, stop)), level = 0;
    if (unit) data = Float64Array.from(new Int32Array(data.buffer), (rise) => ((level += rise) === GAP ? NaN : origin + level * unit));
    return { type: "ndarray", array: { type: "bytes", data }, dtype, shape, order: "little" };
  }

  function revived(value) {
    if (Array.isArray(value)) return value.map(revived);
    if (value?.type === "map") return { type: "map", entries: revived(value.entries) };
    return value?.array === undefined ? value : array(...arrays.get(value.array));
  }

  // A version that the frame before had too is the same object, so that it is not drawn again.
  const latest = new Map();
  function valueOf(part, version) {
    if (latest.get(part)?.version !== version) latest.set(part, { version, value: revived(JSON.parse(index.versions[part][version])) });
    return latest.get(part).value;
  }
  return (frame) => new Map(Object.entries(index.frames[frame] ?? {}).map(([part, version]) => [part, valueOf(part, version)]));
}

// Changes a Bokeh document's models without telling any server. ``places`` gives each part's model id and property.
function patchModels(bokehDocument, places, parts) {
  const events = [...parts].filter(([part]) => part in places).map(([part, value]) => {
    const [id, attr] = places[part];
    return attr === "data" ? { kind: "ColumnDataChanged", model: { id }, attr, data: value } : { kind: "ModelChanged", model: { id }, attr, new: value };
  });
  bokehDocument.apply_json_patch({ events });
}

// Those of the parts that differ from the ones shown, which they then replace.
function changedParts(shown, parts) {
  const changed = new Map([...parts].filter(([part, value]) => !shown.has(part) || shown.get(part) !== value));
  for (const [part, value] of changed) shown.set(part, value);
  return changed;
}
