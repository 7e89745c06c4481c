-- Keys and ids are digests. Columns named after a type hold its JSON.

CREATE TABLE calls (
    key BLOB PRIMARY KEY,
    model TEXT NOT NULL,
    seconds REAL NOT NULL,
    completion_tokens INTEGER NOT NULL,
    passed_over INTEGER NOT NULL DEFAULT 0,
    created INTEGER NOT NULL,
    completion TEXT NOT NULL,
    messages TEXT NOT NULL
);

CREATE TABLE variants (
    id BLOB PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    variant TEXT NOT NULL,
    created INTEGER NOT NULL
);

CREATE TABLE questions (
    id BLOB PRIMARY KEY,
    question TEXT NOT NULL
);

CREATE TABLE sets (
    name TEXT PRIMARY KEY,
    source TEXT NOT NULL UNIQUE,
    is_gpqa INTEGER NOT NULL,
    held_out REAL NOT NULL DEFAULT 0,
    content BLOB NOT NULL
);

-- A set's questions as it was last opened.
CREATE TABLE set_questions (
    set_name TEXT NOT NULL,
    position INTEGER NOT NULL,
    question BLOB NOT NULL,
    PRIMARY KEY (set_name, position)
) WITHOUT ROWID;

CREATE TABLE trials (
    id BLOB PRIMARY KEY,
    variant BLOB NOT NULL,
    question BLOB NOT NULL,
    sample INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    intervention TEXT,
    outcome TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reader INTEGER NOT NULL,
    gold_position INTEGER,
    usage TEXT NOT NULL,
    cost REAL,
    narrative BLOB,
    updated INTEGER NOT NULL,
    stages TEXT NOT NULL
);
CREATE INDEX trials_by_question ON trials (question, variant);
CREATE INDEX trials_by_reader ON trials (reader);

-- `judgement` is {"Ok": ...}, or {"Err": why} where the reply could not be read.
CREATE TABLE judgements (
    narrative BLOB NOT NULL,
    judge TEXT NOT NULL,
    call BLOB NOT NULL,
    counts TEXT,
    used INTEGER NOT NULL,
    judgement TEXT NOT NULL,
    PRIMARY KEY (narrative, judge)
);

CREATE TABLE notes (
    trial BLOB PRIMARY KEY,
    note TEXT NOT NULL
);

CREATE TABLE versions (
    prompt TEXT NOT NULL,
    text TEXT NOT NULL,
    name TEXT,
    saved INTEGER NOT NULL,
    PRIMARY KEY (prompt, text)
);

CREATE TABLE state (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
