-- Times are Unix milliseconds. Other tables name a session by its key, which
-- unlike its id is never used again.
CREATE TABLE sessions (
  key        INTEGER PRIMARY KEY AUTOINCREMENT,
  id         TEXT    NOT NULL UNIQUE,
  user       TEXT    NOT NULL,
  title      TEXT    NOT NULL,
  hidden     INTEGER NOT NULL,
  created    INTEGER NOT NULL,
  -- These three are as of the last release: a row in leases overrides them.
  updated    INTEGER NOT NULL,
  status     TEXT    NOT NULL,
  epoch      INTEGER NOT NULL,
  attributes BLOB    NOT NULL
);
CREATE INDEX sessions_by_time   ON sessions (hidden, updated, id);
CREATE INDEX sessions_by_user   ON sessions (user, hidden, updated, id) WHERE user <> '';
CREATE INDEX sessions_by_status ON sessions (status, hidden, updated, id) WHERE status <> 'idle';

-- The sessions that have an owner, alive or dead. What a turn keeps changing is
-- here, on a page or so, and reaches sessions and its indexes once.
CREATE TABLE leases (
  session INTEGER PRIMARY KEY,
  owner   TEXT    NOT NULL, -- the name of its lock file
  epoch   INTEGER NOT NULL,
  updated INTEGER NOT NULL,
  status  TEXT    NOT NULL
);

-- All sessions' records, in the order of their commits.
CREATE TABLE records (
  position INTEGER PRIMARY KEY,
  session  INTEGER NOT NULL,
  previous INTEGER NOT NULL, -- the position of the session's record before, or 0
  indexed  INTEGER NOT NULL, -- true of all but most fragments
  seq      INTEGER NOT NULL,
  time     INTEGER NOT NULL,
  class    INTEGER NOT NULL, -- 0 milestone, 1 fragment, 2 audit
  kind     TEXT    NOT NULL,
  turn     TEXT    NOT NULL,
  data     BLOB
);
CREATE INDEX records_by_session ON records (session, seq) WHERE indexed;
CREATE INDEX records_for_audit  ON records (position) WHERE class = 2;

-- A deletion takes a position of its own after the records that it removes, so
-- that theirs are not given out again. Its row also names the audit records left.
CREATE TABLE deletions (
  position INTEGER PRIMARY KEY,
  session  INTEGER NOT NULL UNIQUE,
  id       TEXT    NOT NULL
);
CREATE INDEX deletions_by_id ON deletions (id);

CREATE TABLE letters (
  number  INTEGER PRIMARY KEY AUTOINCREMENT,
  session INTEGER NOT NULL,
  data    BLOB
);
CREATE INDEX letters_by_session ON letters (session);

CREATE TABLE blobs (
  hash TEXT NOT NULL PRIMARY KEY,
  data BLOB
);

CREATE TABLE session_blobs (
  session INTEGER NOT NULL,
  hash    TEXT    NOT NULL,
  PRIMARY KEY (session, hash)
) WITHOUT ROWID;
CREATE INDEX session_blobs_by_hash ON session_blobs (hash);

CREATE TABLE settings (
  key   TEXT NOT NULL PRIMARY KEY,
  value BLOB NOT NULL
);
