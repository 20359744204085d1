-- Every key of one person has the same value here: the signing key of one of them.
-- Until now a former key was tied to its successor only by keeping the name..
ALTER TABLE contacts ADD COLUMN person BLOB;
UPDATE contacts SET person = CASE WHEN folded IS NULL AND name GLOB 'stranger *-*' THEN signing
    ELSE (SELECT min(signing) FROM contacts AS other WHERE fold(other.name) = fold(contacts.name)) END;
CREATE INDEX contacts_by_person ON contacts (person);

-- From here on `contacts` is worked out from the book and the statements, and holds how each key stands.
-- The same for the keys that are tied to each other now.
ALTER TABLE contacts ADD COLUMN circle BLOB;
ALTER TABLE contacts ADD COLUMN how TEXT NOT NULL DEFAULT '';
ALTER TABLE contacts ADD COLUMN voucher TEXT NOT NULL DEFAULT '';
ALTER TABLE contacts ADD COLUMN team TEXT NOT NULL DEFAULT '';
ALTER TABLE contacts ADD COLUMN label TEXT NOT NULL DEFAULT '';
-- When an agent key ends.
ALTER TABLE contacts ADD COLUMN expires INTEGER NOT NULL DEFAULT 0;
-- Its name was another person's.
ALTER TABLE contacts ADD COLUMN renamed INTEGER NOT NULL DEFAULT 0;
-- The statements that its confirmation sets aside.
ALTER TABLE contacts ADD COLUMN after TEXT NOT NULL DEFAULT '';
UPDATE contacts SET circle = signing, how = CASE WHEN confirmed THEN 'words' ELSE '' END;
CREATE INDEX contacts_by_circle ON contacts (circle);

-- What this home itself has decided, in the same columns.
CREATE TABLE book AS SELECT * FROM contacts;
CREATE UNIQUE INDEX book_by_key ON book (signing);
CREATE UNIQUE INDEX book_by_name ON book (folded);

-- Whom each name meant when it was first seen, or last written to.
CREATE TABLE names (folded TEXT PRIMARY KEY, signing BLOB NOT NULL) WITHOUT ROWID;

CREATE TABLE statements (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    body TEXT NOT NULL,
    seen INTEGER NOT NULL,       -- by this machine's clock
    connected INTEGER NOT NULL,  -- to a key that this home trusts. The rest are dropped when there are many
    undone INTEGER NOT NULL      -- another device's decision, taken back here
);
CREATE TABLE teams (id TEXT PRIMARY KEY, name TEXT NOT NULL, owner TEXT NOT NULL, needs TEXT NOT NULL);

-- Those that I made, and those that I have answered and whose snapshot is not whole yet.
CREATE TABLE invitations (
    id TEXT PRIMARY KEY,
    shared BLOB NOT NULL,
    purpose INTEGER NOT NULL,
    name TEXT NOT NULL,
    team TEXT NOT NULL,
    carrier TEXT NOT NULL,
    expires INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('open', 'used', 'cancelled')),
    used_by TEXT NOT NULL,
    used_at INTEGER NOT NULL
);
CREATE TABLE awaited (
    id TEXT PRIMARY KEY,
    purpose INTEGER NOT NULL,
    inviter TEXT NOT NULL,
    name TEXT NOT NULL,
    carrier TEXT NOT NULL,
    until INTEGER NOT NULL,
    sealing BLOB NOT NULL,
    needs TEXT  -- NULL until the welcome
);

-- Notices of statements that no carrier has taken yet, and the version of my card that each key has been sent.
CREATE TABLE untold (
    seq INTEGER PRIMARY KEY,
    token TEXT NOT NULL,
    carrier TEXT NOT NULL,
    body BLOB NOT NULL,
    since INTEGER NOT NULL,
    next_try INTEGER NOT NULL,
    minor INTEGER NOT NULL  -- only my address, for a contact who may never open a mailbox
);
CREATE TABLE told (token TEXT PRIMARY KEY, card TEXT NOT NULL) WITHOUT ROWID;

-- What came in while another command was collecting mail, and whether its notices and refusals have been shown.
CREATE TABLE unreported (seq INTEGER PRIMARY KEY, body TEXT NOT NULL, shown INTEGER NOT NULL);

-- What each arrival from a key on nobody's list costs this home.
CREATE TABLE from_strangers (
    id TEXT PRIMARY KEY,
    signing BLOB NOT NULL,
    waiting INTEGER NOT NULL,  -- bytes, until it is accepted or rejected
    lasting INTEGER NOT NULL   -- bytes that stay
) WITHOUT ROWID;
