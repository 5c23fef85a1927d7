// What `#sqlite` names. better-sqlite3 13 ships its binaries, but crashes Node 20, which therefore gets version 12.
module.exports = require(
  parseInt(process.versions.node) < 22 ? './node20/node_modules/better-sqlite3' : 'better-sqlite3',
);
