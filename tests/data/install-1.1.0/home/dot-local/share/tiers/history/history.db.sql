PRAGMA journal_mode = delete;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE memories (
    id TEXT PRIMARY KEY, tier TEXT, scope TEXT, text TEXT, strength REAL, learned TEXT, said TEXT,
    fate TEXT, successor TEXT, change INTEGER
);
INSERT INTO "memories" VALUES('ef39b9d6','semantic','user','Answer briefly.',1.0,'2026-12-29T14:25:26Z','2026-12-29T14:25:29Z',NULL,NULL,NULL);
INSERT INTO "memories" VALUES('27461738','semantic','user','Write dates in ISO form.',1.0,'2026-12-29T14:25:31Z','2026-12-29T14:25:31Z','rejected',NULL,NULL);
CREATE TABLE projects (root BLOB PRIMARY KEY);
INSERT INTO "projects" VALUES(CAST('@ROOT@' AS BLOB));
CREATE TABLE purges (key TEXT PRIMARY KEY, memories TEXT, prints TEXT, at TEXT);
COMMIT;
