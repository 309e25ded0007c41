"""The tables of `state.db`, as the scripts that make each format from the one before."""

_FIRST_FORMAT = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE cursors (
    transcript TEXT PRIMARY KEY, offset INTEGER, line INTEGER, tail TEXT, stamp INTEGER,
    skipped INTEGER, carried TEXT
);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, uuid TEXT, session TEXT, agent TEXT,
    transcript TEXT, line INTEGER, role TEXT, at TEXT, context TEXT, text TEXT,
    learned INTEGER NOT NULL
);
CREATE INDEX messages_by_transcript ON messages (transcript, id);
CREATE INDEX messages_to_learn ON messages (id) WHERE learned = 0;
CREATE TABLE fixes (call TEXT PRIMARY KEY, transcript TEXT, data TEXT, learned INTEGER NOT NULL);
CREATE TABLE summaries (transcript TEXT PRIMARY KEY, text TEXT);
CREATE TABLE memories (
    id TEXT PRIMARY KEY, tier TEXT, scope TEXT, text TEXT, strength REAL, learned TEXT, said TEXT,
    fate TEXT, successor TEXT, change INTEGER
);
CREATE TABLE sources (
    memory TEXT, key TEXT, mention TEXT, session TEXT, transcript TEXT, uuid TEXT, line INTEGER,
    tool_use_id TEXT, quote TEXT, at TEXT, change INTEGER, PRIMARY KEY (memory, key)
);
CREATE TABLE errors (memory TEXT PRIMARY KEY, error TEXT);
CREATE TABLE outcomes (key TEXT PRIMARY KEY, lesson TEXT, kind TEXT, version TEXT, at TEXT);
CREATE TABLE stale (memory TEXT PRIMARY KEY, reason TEXT);
CREATE TABLE decisions (proposal TEXT PRIMARY KEY, change INTEGER);
CREATE TABLE calls (
    at TEXT, thinker TEXT, input_tokens INTEGER, output_tokens INTEGER, dollars REAL, error TEXT
);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT, actor TEXT, state TEXT, undoes INTEGER
);
CREATE TABLE change_steps (change INTEGER, memory TEXT, verb TEXT, text TEXT);
CREATE INDEX steps_by_change ON change_steps (change);
CREATE TABLE change_files (
    change INTEGER, path TEXT, before BLOB, before_digest TEXT, after_digest TEXT, private INTEGER,
    staged TEXT
);
CREATE INDEX files_by_change ON change_files (change);
"""
_SECOND_FORMAT = """
ALTER TABLE messages ADD COLUMN failures INTEGER NOT NULL DEFAULT 0;
CREATE INDEX messages_for_model ON messages (failures) WHERE learned < 2;
CREATE INDEX sources_by_key ON sources (key);
CREATE TABLE annotations (
    key TEXT PRIMARY KEY, memory TEXT, triggers TEXT, paths TEXT, importance REAL,
    is_lasting INTEGER, relation TEXT, other TEXT, failures INTEGER, guard TEXT
);
CREATE TABLE tool_calls (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, kind TEXT, subject TEXT, error TEXT,
    at TEXT, session TEXT, transcript TEXT, uuid TEXT, line INTEGER
);
CREATE INDEX tool_calls_by_transcript ON tool_calls (transcript, line);
CREATE TABLE drafts (memory TEXT PRIMARY KEY);
INSERT INTO drafts SELECT memory FROM sources LEFT JOIN messages USING (key)
    GROUP BY memory HAVING min(coalesce(learned, 2) = 1);
ALTER TABLE cursors RENAME TO old_cursors;
CREATE TABLE cursors (
    transcript TEXT PRIMARY KEY, host TEXT, stamp INTEGER, skipped INTEGER, position TEXT,
    carried TEXT
);
INSERT INTO cursors SELECT transcript, '', stamp, skipped,
    json_object('offset', offset, 'line', line, 'tail', tail), carried FROM old_cursors;
DROP TABLE old_cursors;
ALTER TABLE stale RENAME TO old_stale;
CREATE TABLE stale (worktree TEXT, memory TEXT, reason TEXT, PRIMARY KEY (worktree, memory));
INSERT INTO stale SELECT '', memory, reason FROM old_stale;
DROP TABLE old_stale;
"""
_THIRD_FORMAT = """
CREATE TABLE sessions (
    transcript TEXT PRIMARY KEY, id TEXT, branch TEXT, ended TEXT, is_main INTEGER, tokens INTEGER,
    is_over INTEGER NOT NULL DEFAULT 0, is_reflected INTEGER NOT NULL DEFAULT 0,
    worded TEXT NOT NULL DEFAULT '', failures INTEGER NOT NULL DEFAULT 0
);
INSERT INTO sessions (transcript, id, branch, ended, is_main, tokens)
    SELECT transcript, max(session), '', max(at), max(agent = ''), 0 FROM messages
    GROUP BY transcript;
ALTER TABLE messages ADD COLUMN is_choice INTEGER NOT NULL DEFAULT 0;
CREATE INDEX messages_with_choices ON messages (id) WHERE is_choice;
INSERT INTO outcomes SELECT key || '-heeded', lesson, 'heeded', '', at FROM outcomes AS stop
    WHERE kind = 'stopped' AND (
        SELECT total(iif(kind = 'stopped', key <= stop.key, -1)) FROM outcomes
        WHERE lesson = stop.lesson AND kind IN ('stopped', 'overridden')
    ) > 0;
CREATE TABLE commits (message TEXT PRIMARY KEY);
CREATE INDEX tool_calls_by_session ON tool_calls (session);
REPLACE INTO meta SELECT 'calls_before_sessions', count(*) FROM calls;
"""

# The format is the number of migrations applied. Append to this; never edit an entry.
MIGRATIONS = (_FIRST_FORMAT, _SECOND_FORMAT, _THIRD_FORMAT)
