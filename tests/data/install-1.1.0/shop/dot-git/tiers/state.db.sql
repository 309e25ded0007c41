PRAGMA journal_mode = wal;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE annotations (
    key TEXT PRIMARY KEY, memory TEXT, triggers TEXT, paths TEXT, importance REAL,
    is_lasting INTEGER, relation TEXT, other TEXT, failures INTEGER, guard TEXT
);
CREATE TABLE calls (
    at TEXT, thinker TEXT, input_tokens INTEGER, output_tokens INTEGER, dollars REAL, error TEXT
);
CREATE TABLE change_files (
    change INTEGER, path TEXT, before BLOB, before_digest TEXT, after_digest TEXT, private INTEGER,
    staged TEXT
);
INSERT INTO "change_files" VALUES(1,'.memory/knowledge/never-commit-generated-files-b2c281d0.md',NULL,'','56973f7c7ea73e8ffea9a56b5a530a41ec3867aa5b5277d83bb1bfd16fb51e2b',0,'.memory/knowledge/.tiers-3aa465a7cf26.tmp');
INSERT INTO "change_files" VALUES(2,'.memory/knowledge/local/always-sign-commits-with-gpg-c16ec101.md',NULL,'','e577e8a7645ffb0160117628e8c5f016f217d7460cb6ec14a71c1fc733b875a7',1,'.memory/knowledge/local/.tiers-c93b58da4487.tmp');
INSERT INTO "change_files" VALUES(3,'@HOME@/.local/share/tiers/knowledge/answer-briefly-ef39b9d6.md',NULL,'','9e7414f7a9be7b2c2f3e2a383b1338789d79fea9715b56ec45915f9437694ff1',1,'@HOME@/.local/share/tiers/knowledge/.tiers-8cbcb98663df.tmp');
INSERT INTO "change_files" VALUES(5,'@HOME@/.local/share/tiers/knowledge/write-dates-in-iso-form-27461738.md',NULL,'','22fc7c553ee3c94b092d4128961c903b8fb7a31acae7139b9a6b850f9165d00a',1,'@HOME@/.local/share/tiers/knowledge/.tiers-48681ec54e26.tmp');
INSERT INTO "change_files" VALUES(6,'@HOME@/.local/share/tiers/knowledge/write-dates-in-iso-form-27461738.md',X'2D2D2D0A69643A20273237343631373338270A637265617465643A20323032362D31322D32390A6F726967696E3A207374617465640A2D2D2D0A0A577269746520646174657320696E2049534F20666F726D2E0A','22fc7c553ee3c94b092d4128961c903b8fb7a31acae7139b9a6b850f9165d00a','',0,NULL);
INSERT INTO "change_files" VALUES(7,'.memory/knowledge/local/push-with-a-lease-5e252d7d.md',NULL,'','282a9c896e209b110bbd1f5cd170b25e6d31a5cbd900fa39b8f2d379a39ecab3',1,'.memory/knowledge/local/.tiers-486a1dc0cf96.tmp');
INSERT INTO "change_files" VALUES(8,'.memory/reflexion/local/an-import-fails-5540309c.md',NULL,'','4154250ca1003d3958011303a2b429f0b4fd0406b5989c10bd7505622e7e9a89',1,'.memory/reflexion/local/.tiers-e81df837bf99.tmp');
INSERT INTO "change_files" VALUES(9,'.memory/knowledge/local/never-use-floats-for-money-ab054853.md',NULL,'','ee475aaa69843f0775164e5122a97c3c1af6f35a17e742d873b153047d57b338',1,'.memory/knowledge/local/.tiers-206f49021aeb.tmp');
INSERT INTO "change_files" VALUES(10,'.memory/knowledge/local/always-squash-before-merging-57a5daf7.md',NULL,'','78c6d67e05c45cb73a4fcced2a95b8699455c134c12980c9037385f4aeae5a06',1,'.memory/knowledge/local/.tiers-b939f686628b.tmp');
INSERT INTO "change_files" VALUES(11,'.memory/knowledge/local/never-log-email-addresses-de0e8cd3.md',NULL,'','20266a670d4f22baf062f517148139210206cafcab783d57974421d8b002db43',1,'.memory/knowledge/local/.tiers-51b43adbd698.tmp');
INSERT INTO "change_files" VALUES(12,'.memory/knowledge/local/always-write-changelog-entries-35b5dc94.md',NULL,'','674b5d5d5a45821ac6039ceab6fcfc4e39799a084de2f1c998d48ffa7f22c297',1,'.memory/knowledge/local/.tiers-439d4d9e7ddd.tmp');
INSERT INTO "change_files" VALUES(13,'.memory/knowledge/local/never-edit-vendored-code-7da31eea.md',NULL,'','4170a34ab9028519a059cf49bd099482b4009872edb9d29decda6115beca31b8',1,'.memory/knowledge/local/.tiers-12990b5e0881.tmp');
INSERT INTO "change_files" VALUES(14,'.memory/knowledge/local/the-api-runs-on-port-8080-67f9360c.md',NULL,'','fa528d5a46f988ba4257df7367378a117db5f4ead7b3eb4f4da8dff17af7a6d0',1,'.memory/knowledge/local/.tiers-f053f0fa2afb.tmp');
INSERT INTO "change_files" VALUES(15,'.memory/knowledge/local/the-api-runs-on-port-9090-be1a2030.md',NULL,'','b4d8da9cdc04904770e85634c01578c0bc236ccdc8ed2ef83334401437761e65',1,'.memory/knowledge/local/.tiers-ae8733479cdb.tmp');
INSERT INTO "change_files" VALUES(15,'.memory/knowledge/local/the-api-runs-on-port-8080-67f9360c.md',X'2D2D2D0A69643A2036376639333630630A637265617465643A20323032362D31322D32390A6F726967696E3A207374617465640A2D2D2D0A0A546865204150492072756E73206F6E20706F727420383038302E0A','fa528d5a46f988ba4257df7367378a117db5f4ead7b3eb4f4da8dff17af7a6d0','',0,NULL);
CREATE TABLE change_steps (change INTEGER, memory TEXT, verb TEXT, text TEXT);
INSERT INTO "change_steps" VALUES(1,'b2c281d0','learned','Never commit generated files.');
INSERT INTO "change_steps" VALUES(2,'c16ec101','learned','Always sign commits with GPG.');
INSERT INTO "change_steps" VALUES(3,'ef39b9d6','learned','Answer briefly.');
INSERT INTO "change_steps" VALUES(4,'ef39b9d6','reinforced','Answer briefly.');
INSERT INTO "change_steps" VALUES(5,'27461738','learned','Write dates in ISO form.');
INSERT INTO "change_steps" VALUES(6,'27461738','forgot','Write dates in ISO form.');
INSERT INTO "change_steps" VALUES(7,'5e252d7d','learned','Push with a lease.');
INSERT INTO "change_steps" VALUES(7,'5e252d7d','guarded','`git push --force`');
INSERT INTO "change_steps" VALUES(8,'5540309c','recorded','An import fails');
INSERT INTO "change_steps" VALUES(9,'ab054853','learned','Never use floats for money.');
INSERT INTO "change_steps" VALUES(10,'57a5daf7','learned','Always squash before merging.');
INSERT INTO "change_steps" VALUES(11,'de0e8cd3','learned','Never log email addresses.');
INSERT INTO "change_steps" VALUES(12,'35b5dc94','learned','Always write changelog entries.');
INSERT INTO "change_steps" VALUES(13,'7da31eea','learned','Never edit vendored code.');
INSERT INTO "change_steps" VALUES(14,'67f9360c','learned','The API runs on port 8080.');
INSERT INTO "change_steps" VALUES(15,'be1a2030','learned','The API runs on port 9090.');
INSERT INTO "change_steps" VALUES(15,'67f9360c','superseded','The API runs on port 8080.');
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT, actor TEXT, state TEXT, undoes INTEGER
);
INSERT INTO "changes" VALUES(1,'2026-12-29T14:25:15Z','remember','done',NULL);
INSERT INTO "changes" VALUES(2,'2026-12-29T14:25:19Z','remember','done',NULL);
INSERT INTO "changes" VALUES(3,'2026-12-29T14:25:25Z','remember','done',NULL);
INSERT INTO "changes" VALUES(4,'2026-12-29T14:25:28Z','remember','done',NULL);
INSERT INTO "changes" VALUES(5,'2026-12-29T14:25:30Z','remember','done',NULL);
INSERT INTO "changes" VALUES(6,'2026-12-29T14:25:33Z','forget','done',NULL);
INSERT INTO "changes" VALUES(7,'2026-12-29T14:25:36Z','remember','done',NULL);
INSERT INTO "changes" VALUES(8,'2026-12-29T14:25:38Z','reflexion','done',NULL);
INSERT INTO "changes" VALUES(9,'2026-12-29T14:25:42Z','worker','done',NULL);
INSERT INTO "changes" VALUES(10,'2026-12-29T14:25:47Z','worker','done',NULL);
INSERT INTO "changes" VALUES(11,'2026-12-29T14:25:51Z','worker','done',NULL);
INSERT INTO "changes" VALUES(12,'2026-12-29T14:25:55Z','worker','done',NULL);
INSERT INTO "changes" VALUES(13,'2026-12-29T14:26:01Z','worker','done',NULL);
INSERT INTO "changes" VALUES(14,'2026-12-29T14:26:04Z','remember','done',NULL);
INSERT INTO "changes" VALUES(15,'2026-12-29T14:26:07Z','remember','done',NULL);
CREATE TABLE cursors (
    transcript TEXT PRIMARY KEY, host TEXT, stamp INTEGER, skipped INTEGER, position TEXT,
    carried TEXT
);
INSERT INTO "cursors" VALUES('@HOME@/.claude/projects/shop/c1.jsonl','claude',3597108677741874867,0,'{"offset": 847, "line": 4, "tail": "d27f4da0f1d9e9b3f0239908419604a114e72a33d3d8fc4f8252bcb777bc2e76"}','{"agent_type": "", "queued": [], "asked": [], "timed": [], "prompts": {}, "version": "", "context": "unanswered", "withheld": "", "calls": {}, "failures": [], "task": "Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.", "logged_calls": {}}');
INSERT INTO "cursors" VALUES('@HOME@/.codex/sessions/2026/03/05/rollout-x1.jsonl','codex',3597108689660518864,0,'{"offset": 810, "line": 4, "tail": "d27f4da0f1d9e9b3f0239908419604a114e72a33d3d8fc4f8252bcb777bc2e76"}','{"session": "x1", "scripted": false, "agent": "", "last": "8ce10542", "context": "unanswered", "withheld": "", "calls": {}, "failures": [], "task": "Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.", "logged_calls": {}}');
INSERT INTO "cursors" VALUES('@HOME@/.copilot/session-state/p1/events.jsonl','copilot',3597108698176385923,0,'{"offset": 1573, "line": 4, "tail": "7a9633c696ca716814fb1339c7a4c491e3c7a38e36aa9503976df9e3c5bf6692"}','{"session": "p1", "context": "unanswered", "withheld": "", "calls": {}, "failures": [], "task": "Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.", "logged_calls": {}}');
INSERT INTO "cursors" VALUES('@HOME@/.gemini/tmp/shop/chats/session-2026-03-05T10-00-37a72a4e.jsonl','gemini',3597108705928844241,0,'{"offset": 985, "line": 6, "tail": "662a1e0ce9f0d853a88e400a4af851aa2df835da313b6e90e7c12fa5c01d81ef"}','{"session": "37a72a4e-2a6d-482d-8dc7-3507cd225bb7", "calls": {}, "failures": [], "task": "Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.", "logged_calls": {}, "recent": ["9eed504c-16cd-48bd-bf93-936d9f5b861b", "8631a610-2bf4-485c-bfb9-ba5b7057402f"], "context": "unanswered", "withheld": ""}');
INSERT INTO "cursors" VALUES('@HOME@/.local/share/opencode/opencode.db/ses_1798554307884','opencode',1798554307887004,0,'{"version": 1, "order": 1798554307887, "id": "msg_1798554307887", "line": 2}','{"calls": {}, "failures": [], "task": "Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.", "logged_calls": {}, "prompts": ["msg_1798554307885", "msg_1798554307887"], "context": "unanswered", "withheld": ""}');
CREATE TABLE decisions (proposal TEXT PRIMARY KEY, change INTEGER);
CREATE TABLE drafts (memory TEXT PRIMARY KEY);
INSERT INTO "drafts" VALUES('ab054853');
INSERT INTO "drafts" VALUES('57a5daf7');
INSERT INTO "drafts" VALUES('de0e8cd3');
INSERT INTO "drafts" VALUES('35b5dc94');
INSERT INTO "drafts" VALUES('7da31eea');
CREATE TABLE errors (memory TEXT PRIMARY KEY, error TEXT);
INSERT INTO "errors" VALUES('5540309c','Traceback (most recent call last):
ModuleNotFoundError: No module named ''yaml''');
CREATE TABLE fixes (call TEXT PRIMARY KEY, transcript TEXT, data TEXT, learned INTEGER NOT NULL);
CREATE TABLE memories (
    id TEXT PRIMARY KEY, tier TEXT, scope TEXT, text TEXT, strength REAL, learned TEXT, said TEXT,
    fate TEXT, successor TEXT, change INTEGER
);
INSERT INTO "memories" VALUES('b2c281d0','semantic','shared','Never commit generated files.',0.9025,'2026-12-29T14:25:16Z','2026-12-29T14:25:15Z',NULL,NULL,1);
INSERT INTO "memories" VALUES('c16ec101','semantic','local','Always sign commits with GPG.',0.9025,'2026-12-29T14:25:21Z','2026-12-29T14:25:20Z',NULL,NULL,2);
INSERT INTO "memories" VALUES('ef39b9d6','semantic','user','Answer briefly.',0.9025,'2026-12-29T14:25:26Z','2026-12-29T14:25:29Z',NULL,NULL,3);
INSERT INTO "memories" VALUES('27461738','semantic','user','Write dates in ISO form.',1.0,'2026-12-29T14:25:31Z','2026-12-29T14:25:31Z','rejected',NULL,5);
INSERT INTO "memories" VALUES('5e252d7d','semantic','local','Push with a lease.',0.9025,'2026-12-29T14:25:37Z','2026-12-29T14:25:36Z',NULL,NULL,7);
INSERT INTO "memories" VALUES('5540309c','reflexion','local','## Known Issue

An import fails

## Root Cause

## Solution

Run pip install pyyaml

## Prevention',0.9025,'2026-12-29T14:25:38Z','2026-12-29T14:25:38Z',NULL,NULL,8);
INSERT INTO "memories" VALUES('ab054853','semantic','local','Never use floats for money.',0.9025,'2026-12-29T14:25:43Z','2026-12-29T14:25:42Z',NULL,NULL,9);
INSERT INTO "memories" VALUES('57a5daf7','semantic','local','Always squash before merging.',0.9025,'2026-12-29T14:25:47Z','2026-12-29T14:25:47Z',NULL,NULL,10);
INSERT INTO "memories" VALUES('de0e8cd3','semantic','local','Never log email addresses.',0.95,'2026-12-29T14:25:51Z','2026-12-29T14:25:51Z',NULL,NULL,11);
INSERT INTO "memories" VALUES('35b5dc94','semantic','local','Always write changelog entries.',0.95,'2026-12-29T14:25:56Z','2026-12-29T14:25:55Z',NULL,NULL,12);
INSERT INTO "memories" VALUES('7da31eea','semantic','local','Never edit vendored code.',1.0,'2026-12-29T14:26:01Z','2026-12-29T14:25:07Z',NULL,NULL,13);
INSERT INTO "memories" VALUES('67f9360c','semantic','local','The API runs on port 8080.',1.0,'2026-12-29T14:26:05Z','2026-12-29T14:26:04Z','superseded','be1a2030',14);
INSERT INTO "memories" VALUES('be1a2030','semantic','local','The API runs on port 9090.',1.0,'2026-12-29T14:26:09Z','2026-12-29T14:26:09Z',NULL,NULL,15);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, uuid TEXT, session TEXT, agent TEXT,
    transcript TEXT, line INTEGER, role TEXT, at TEXT, context TEXT, text TEXT,
    learned INTEGER NOT NULL
, failures INTEGER NOT NULL DEFAULT 0);
INSERT INTO "messages" VALUES(1,'470b54f4-709f-43bc-86d9-e024c1f0257e','470b54f4-709f-43bc-86d9-e024c1f0257e','','','@HOME@/.claude/projects/shop/c1.jsonl',2,'user','2026-12-29T14:25:42Z','start','Never use floats for money.',1,0);
INSERT INTO "messages" VALUES(2,'4e65405e-00e3-4e77-9577-e2dfe6f40488','4e65405e-00e3-4e77-9577-e2dfe6f40488','','','@HOME@/.claude/projects/shop/c1.jsonl',3,'user','2026-12-29T14:25:42Z','unanswered','Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.',1,0);
INSERT INTO "messages" VALUES(3,'aab322931e3a16a0390b0801bfd19495cff271670956b698ca46fb6cc518f113',NULL,'x1','','@HOME@/.codex/sessions/2026/03/05/rollout-x1.jsonl',2,'user','2026-12-29T14:25:47Z','start','Always squash before merging.',1,0);
INSERT INTO "messages" VALUES(4,'cac7e99b171499f17ef9745bf98f5d46b968133d5c87c1a564bf5e40440bca7b',NULL,'x1','','@HOME@/.codex/sessions/2026/03/05/rollout-x1.jsonl',3,'user','2026-12-29T14:25:47Z','unanswered','Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.',1,0);
INSERT INTO "messages" VALUES(5,'c290ea23-8b0a-46dc-9960-c8eb2804311e','c290ea23-8b0a-46dc-9960-c8eb2804311e','p1','','@HOME@/.copilot/session-state/p1/events.jsonl',2,'user','2026-12-29T14:25:51Z','start','Never log email addresses.',1,0);
INSERT INTO "messages" VALUES(6,'e59f445b-6ceb-4783-ba32-41d9abc88ead','e59f445b-6ceb-4783-ba32-41d9abc88ead','p1','','@HOME@/.copilot/session-state/p1/events.jsonl',3,'user','2026-12-29T14:25:51Z','unanswered','Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.',1,0);
INSERT INTO "messages" VALUES(7,'9eed504c-16cd-48bd-bf93-936d9f5b861b','9eed504c-16cd-48bd-bf93-936d9f5b861b','37a72a4e-2a6d-482d-8dc7-3507cd225bb7','','@HOME@/.gemini/tmp/shop/chats/session-2026-03-05T10-00-37a72a4e.jsonl',2,'user','2026-12-29T14:25:55Z','start','Always write changelog entries.',1,0);
INSERT INTO "messages" VALUES(8,'8631a610-2bf4-485c-bfb9-ba5b7057402f','8631a610-2bf4-485c-bfb9-ba5b7057402f','37a72a4e-2a6d-482d-8dc7-3507cd225bb7','','@HOME@/.gemini/tmp/shop/chats/session-2026-03-05T10-00-37a72a4e.jsonl',4,'user','2026-12-29T14:25:55Z','unanswered','Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.',1,0);
INSERT INTO "messages" VALUES(9,'msg_1798554307885','msg_1798554307885','ses_1798554307884','','@HOME@/.local/share/opencode/opencode.db/ses_1798554307884',1,'user','2026-12-29T14:25:07Z','start','Never edit vendored code.',1,0);
INSERT INTO "messages" VALUES(10,'msg_1798554307887','msg_1798554307887','ses_1798554307884','','@HOME@/.local/share/opencode/opencode.db/ses_1798554307884',2,'user','2026-12-29T14:25:07Z','unanswered','Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the last.',1,0);
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "meta" VALUES('identity','bb6d9dc6fd0c286c');
INSERT INTO "meta" VALUES('told:model','1');
INSERT INTO "meta" VALUES('told:before_tool','1');
INSERT INTO "meta" VALUES('created:claude:False','1');
INSERT INTO "meta" VALUES('host:claude','1');
INSERT INTO "meta" VALUES('created:codex:False','1');
INSERT INTO "meta" VALUES('host:codex','1');
INSERT INTO "meta" VALUES('created:copilot:False','1');
INSERT INTO "meta" VALUES('host:copilot','1');
INSERT INTO "meta" VALUES('created:gemini:False','1');
INSERT INTO "meta" VALUES('host:gemini','1');
INSERT INTO "meta" VALUES('created:opencode:False','1');
INSERT INTO "meta" VALUES('host:opencode','1');
INSERT INTO "meta" VALUES('excluded','/.claude/settings.local.json
/.claude/skills/reflect/SKILL.md
/.claude/skills/reflexion/SKILL.md
/.claude/skills/validate/SKILL.md
/.claude/skills/optimize/SKILL.md
/.codex/hooks.json
/.agents/skills/reflect/SKILL.md
/.agents/skills/reflexion/SKILL.md
/.agents/skills/validate/SKILL.md
/.agents/skills/optimize/SKILL.md
/.agents/skills/reflect/agents/openai.yaml
/.agents/skills/reflexion/agents/openai.yaml
/.agents/skills/validate/agents/openai.yaml
/.agents/skills/optimize/agents/openai.yaml
/.github/hooks/tiers.json
/.gemini/settings.json
/.opencode/plugins/tiers.js
/.opencode/commands/reflect.md
/.opencode/commands/reflexion.md
/.opencode/commands/validate.md
/.opencode/commands/optimize.md');
INSERT INTO "meta" VALUES('enrolled','''@ROOT@''');
INSERT INTO "meta" VALUES('looked_for_earlier_loss','1');
INSERT INTO "meta" VALUES('repaired_at','3597108668804516652 0');
INSERT INTO "meta" VALUES('turns','10');
INSERT INTO "meta" VALUES('summarised_message','10');
INSERT INTO "meta" VALUES('turns:decay','10');
INSERT INTO "meta" VALUES('consolidated_row','11');
INSERT INTO "meta" VALUES('turns:consolidate','10');
INSERT INTO "meta" VALUES('guards_through','0');
INSERT INTO "meta" VALUES('stale_inputs','2da5cb05');
CREATE TABLE outcomes (key TEXT PRIMARY KEY, lesson TEXT, kind TEXT, version TEXT, at TEXT);
INSERT INTO "outcomes" VALUES('1798554341200986852-5880','5e252d7d','stopped','','2026-12-29T14:25:42Z');
INSERT INTO "outcomes" VALUES('1798554342025545498-5916','5540309c','shown','4154250ca100','2026-12-29T14:25:42Z');
INSERT INTO "outcomes" VALUES('1798554346254387206-6227','5e252d7d','stopped','','2026-12-29T14:25:47Z');
INSERT INTO "outcomes" VALUES('1798554346554035306-6244','5540309c','shown','4154250ca100','2026-12-29T14:25:47Z');
INSERT INTO "outcomes" VALUES('1798554350156915102-6406','5e252d7d','stopped','','2026-12-29T14:25:51Z');
INSERT INTO "outcomes" VALUES('1798554350395249400-6425','5540309c','shown','4154250ca100','2026-12-29T14:25:51Z');
INSERT INTO "outcomes" VALUES('1798554354643911263-6926','5e252d7d','stopped','','2026-12-29T14:25:55Z');
INSERT INTO "outcomes" VALUES('1798554354840844178-6971','5540309c','shown','4154250ca100','2026-12-29T14:25:55Z');
INSERT INTO "outcomes" VALUES('1798554359784319288-7433','5e252d7d','stopped','','2026-12-29T14:26:01Z');
INSERT INTO "outcomes" VALUES('1798554360069249028-7452','5540309c','shown','4154250ca100','2026-12-29T14:26:01Z');
CREATE TABLE sources (
    memory TEXT, key TEXT, mention TEXT, session TEXT, transcript TEXT, uuid TEXT, line INTEGER,
    tool_use_id TEXT, quote TEXT, at TEXT, change INTEGER, PRIMARY KEY (memory, key)
);
INSERT INTO "sources" VALUES('b2c281d0','4d9a2d1d384e9e22','4d9a2d1d384e9e22',NULL,NULL,NULL,NULL,NULL,'Never commit generated files.','2026-12-29T14:25:15Z',1);
INSERT INTO "sources" VALUES('c16ec101','400b91f1cd0477c6','400b91f1cd0477c6',NULL,NULL,NULL,NULL,NULL,'Always sign commits with GPG.','2026-12-29T14:25:20Z',2);
INSERT INTO "sources" VALUES('ef39b9d6','7967ef7ae13f0bc1','7967ef7ae13f0bc1',NULL,NULL,NULL,NULL,NULL,'Answer briefly.','2026-12-29T14:25:25Z',3);
INSERT INTO "sources" VALUES('ef39b9d6','38bcc87b16a96b67','38bcc87b16a96b67',NULL,NULL,NULL,NULL,NULL,'Answer briefly.','2026-12-29T14:25:29Z',4);
INSERT INTO "sources" VALUES('27461738','b49b3d4212bd5ddc','b49b3d4212bd5ddc',NULL,NULL,NULL,NULL,NULL,'Write dates in ISO form.','2026-12-29T14:25:31Z',5);
INSERT INTO "sources" VALUES('5e252d7d','2ba3527e19ac4e8d','2ba3527e19ac4e8d',NULL,NULL,NULL,NULL,NULL,'Push with a lease.','2026-12-29T14:25:36Z',7);
INSERT INTO "sources" VALUES('5540309c','d8e38602cc95d1f3','d8e38602cc95d1f3',NULL,NULL,NULL,NULL,NULL,'Traceback (most recent call last):
ModuleNotFoundError: No module named ''yaml''','2026-12-29T14:25:38Z',8);
INSERT INTO "sources" VALUES('ab054853','470b54f4-709f-43bc-86d9-e024c1f0257e','3d2e2e25','','@HOME@/.claude/projects/shop/c1.jsonl','470b54f4-709f-43bc-86d9-e024c1f0257e',2,NULL,'Never use floats for money.','2026-12-29T14:25:42Z',9);
INSERT INTO "sources" VALUES('57a5daf7','aab322931e3a16a0390b0801bfd19495cff271670956b698ca46fb6cc518f113','1947fb94','x1','@HOME@/.codex/sessions/2026/03/05/rollout-x1.jsonl',NULL,2,NULL,'Always squash before merging.','2026-12-29T14:25:47Z',10);
INSERT INTO "sources" VALUES('de0e8cd3','c290ea23-8b0a-46dc-9960-c8eb2804311e','2188a069','p1','@HOME@/.copilot/session-state/p1/events.jsonl','c290ea23-8b0a-46dc-9960-c8eb2804311e',2,NULL,'Never log email addresses.','2026-12-29T14:25:51Z',11);
INSERT INTO "sources" VALUES('35b5dc94','9eed504c-16cd-48bd-bf93-936d9f5b861b','6695b75e','37a72a4e-2a6d-482d-8dc7-3507cd225bb7','@HOME@/.gemini/tmp/shop/chats/session-2026-03-05T10-00-37a72a4e.jsonl','9eed504c-16cd-48bd-bf93-936d9f5b861b',2,NULL,'Always write changelog entries.','2026-12-29T14:25:55Z',12);
INSERT INTO "sources" VALUES('7da31eea','msg_1798554307885','8f95653c','ses_1798554307884','@HOME@/.local/share/opencode/opencode.db/ses_1798554307884','msg_1798554307885',1,NULL,'Never edit vendored code.','2026-12-29T14:25:07Z',13);
INSERT INTO "sources" VALUES('67f9360c','6e8551b2928060f5','6e8551b2928060f5',NULL,NULL,NULL,NULL,NULL,'The API runs on port 8080.','2026-12-29T14:26:04Z',14);
INSERT INTO "sources" VALUES('be1a2030','d5c84278ce21dec5','d5c84278ce21dec5',NULL,NULL,NULL,NULL,NULL,'The API runs on port 9090.','2026-12-29T14:26:09Z',15);
CREATE TABLE stale (worktree TEXT, memory TEXT, reason TEXT, PRIMARY KEY (worktree, memory));
CREATE TABLE summaries (transcript TEXT PRIMARY KEY, text TEXT);
INSERT INTO "summaries" VALUES('@HOME@/.claude/projects/shop/c1.jsonl','The user asked: Never use floats for money. | Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one,…');
INSERT INTO "summaries" VALUES('@HOME@/.codex/sessions/2026/03/05/rollout-x1.jsonl','The user asked: Always squash before merging. | Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one,…');
INSERT INTO "summaries" VALUES('@HOME@/.copilot/session-state/p1/events.jsonl','The user asked: Never log email addresses. | Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one,…');
INSERT INTO "summaries" VALUES('@HOME@/.gemini/tmp/shop/chats/session-2026-03-05T10-00-37a72a4e.jsonl','The user asked: Always write changelog entries. | Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one,…');
INSERT INTO "summaries" VALUES('@HOME@/.local/share/opencode/opencode.db/ses_1798554307884','The user asked: Never edit vendored code. | Show me the cart module, and then the next one, and the next one, and the next one, and the next one, and the next one, and the next one, and the next one,…');
CREATE TABLE tool_calls (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT UNIQUE, kind TEXT, subject TEXT, error TEXT,
    at TEXT, session TEXT, transcript TEXT, uuid TEXT, line INTEGER
);
CREATE INDEX messages_by_transcript ON messages (transcript, id);
CREATE INDEX messages_to_learn ON messages (id) WHERE learned = 0;
CREATE INDEX steps_by_change ON change_steps (change);
CREATE INDEX files_by_change ON change_files (change);
CREATE INDEX messages_for_model ON messages (failures) WHERE learned < 2;
CREATE INDEX sources_by_key ON sources (key);
CREATE INDEX tool_calls_by_transcript ON tool_calls (transcript, line);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('changes',15);
INSERT INTO "sqlite_sequence" VALUES('messages',10);
COMMIT;
