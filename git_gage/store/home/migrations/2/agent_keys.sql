-- The agent keys that were made here. With my own secret key, the salt gives each again.
CREATE TABLE agent_keys (token TEXT PRIMARY KEY, salt TEXT NOT NULL, carrier TEXT NOT NULL) WITHOUT ROWID;
