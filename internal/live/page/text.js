// How values are written.

const wholeNumbers = new Intl.NumberFormat("en", {maximumFractionDigits: 0});
const smallNumbers = new Intl.NumberFormat("en", {maximumSignificantDigits: 4});
const clockTimes = new Intl.DateTimeFormat("en-GB", {timeStyle: "medium"});

const number = value => value === undefined ? "" : (Math.abs(value) >= 1000 ? wholeNumbers : smallNumbers).format(value);
const percent = fraction => `${+(100 * fraction).toFixed(1)}%`;
const clock = time => clockTimes.format(new Date(time));

// roughly writes a duration in its two largest units.
function roughly(nanoseconds) {
  const seconds = Math.round(nanoseconds / 1e9), minutes = Math.round(seconds / 60), hours = Math.round(seconds / 3600);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  if (hours < 48) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return `${Math.floor(hours / 24)} d ${hours % 24} h`;
}

// levelText finds the unit of a domain's parameter, such as db.cpu, without the domain.
function levelText(name, level) {
  const unit = builtInUnits.get(name.replace(/^(?!server\.).*\./, ""));
  if (unit === "cores") return percent(level);
  return unit?.startsWith("MiB") ? `${number(level)} ${unit}` : level;
}

// configuration shows a size as the campaign's file has it.
const configuration = (config, spellings) =>
  Object.entries(config ?? {}).map(([name, level]) => `${name}=${spellings?.[name]?.[level] ?? levelText(name, level)}`).join(", ");

