"""Dumps as each database's tools write them."""

import pytest

from vaultdbt.importing.column_types import model_type
from vaultdbt.importing.readers import text_file
from vaultdbt.importing.readers.ddl import read_ddl

PG_DUMP = r"""
\restrict it's
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
ALTER TABLE IF EXISTS ONLY public.orders DROP CONSTRAINT IF EXISTS orders_pkey;
CREATE DOMAIN public.amount AS numeric(12,2) CONSTRAINT positive CHECK ((VALUE >= 0));
CREATE TYPE public.mood AS ENUM ('sad', 'ok');
CREATE FUNCTION public.f() RETURNS trigger LANGUAGE plpgsql AS $_$
BEGIN CREATE TABLE inner_table (id int primary key); RAISE 'it''s; done'; END $_$;
/* outer /* CREATE TABLE hidden (id int); */ still a comment ' */
CREATE UNLOGGED TABLE public.customers (
    id integer DEFAULT nextval('public.s'::regclass) NOT NULL,
    name public.mood COLLATE pg_catalog."C" DEFAULT 'a;b'::text,
    CONSTRAINT c CHECK ((id > 0))
);
ALTER TABLE public.customers OWNER TO shop;
COMMENT ON COLUMN public.customers.name IS 'It''s the name';
CREATE TABLE public.orders (id integer NOT NULL, customer_id integer, total public.amount) PARTITION BY RANGE (id);
CREATE TABLE public.orders_1 (id integer NOT NULL, customer_id integer, total public.amount);
ALTER TABLE ONLY public.orders ATTACH PARTITION public.orders_1 FOR VALUES FROM (0) TO (9);
CREATE TABLE public.orders_2 PARTITION OF public.orders DEFAULT;
CREATE VIEW public.v AS SELECT 1;
COPY public.customers (id, name) FROM stdin;
1	O'Neil; CREATE TABLE data_table (id int);
\.
ALTER TABLE public.orders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (START WITH 1);
ALTER TABLE ONLY public.customers ADD CONSTRAINT customers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.orders ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE public.orders
    ADD CONSTRAINT fk FOREIGN KEY (customer_id) REFERENCES public.customers(id) ON DELETE SET NULL;
GRANT CREATE ON SCHEMA public TO PUBLIC;
"""
MYSQLDUMP = r"""
/*!40101 SET NAMES utf8mb4 */;
# it's a comment
DROP TABLE IF EXISTS `orders`;
CREATE TABLE `orders` (
  `id` smallint(5) unsigned NOT NULL AUTO_INCREMENT,
  `customer_id` int DEFAULT NULL,
  `total` decimal(12,2) DEFAULT '0.00',
  PRIMARY KEY (`id`) USING BTREE,
  KEY `by_customer` (`customer_id`),
  CONSTRAINT `fk` FOREIGN KEY (`customer_id`) REFERENCES `customers` (`id`) ON UPDATE CASCADE
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=utf8mb4;
INSERT INTO `orders` VALUES (1,'O\'Neil; CREATE TABLE data_table (id int)',"\"");
DELIMITER ;;
CREATE DEFINER=`shop`@`%` PROCEDURE p() BEGIN SELECT 1; CREATE TABLE inner_table (id int primary key); END ;;
DELIMITER ;
CREATE TABLE IF NOT EXISTS `customers` (
  `id` int NOT NULL,
  `name` enum('a','b)') CHARACTER SET utf8 COLLATE utf8_bin COMMENT 'It\'s the name',
  FULLTEXT KEY `words` (`name`)
);
ALTER TABLE `customers` ADD PRIMARY KEY (`id`), ADD KEY `k` (`name`(10));
ALTER TABLE `customers` MODIFY `id` int(11) NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=5;
"""
SSMS = """
:setvar Owner "it's"
USE [Shop]
GO
CREATE TYPE [dbo].[Amount] FROM [decimal](12, 2) NULL
GO
/****** Object:  Table [dbo].[customers] ******/
SET ANSI_NULLS ON
GO
IF NOT EXISTS (SELECT * FROM sys.objects WHERE object_id = OBJECT_ID(N'[dbo].[customers]'))
BEGIN
CREATE TABLE [dbo].[customers](
	[id] [int] IDENTITY(1,1) NOT FOR REPLICATION NOT NULL,
	[name] [nvarchar](max) NULL,
 CONSTRAINT [PK] PRIMARY KEY CLUSTERED ([id] ASC)WITH (PAD_INDEX = OFF, FILLFACTOR = 90) ON [PRIMARY]
) ON [PRIMARY] TEXTIMAGE_ON [PRIMARY]
END
CREATE TABLE dbo.orders (id int PRIMARY KEY, customer_id int, total [dbo].[Amount], INDEX i (total))
INSERT [dbo].[customers] ([id], [name]) VALUES (1, N'O''Neil
GO
')
GO
CREATE PROCEDURE p AS BEGIN SELECT 1; CREATE TABLE inner_table (id int primary key); END
GO
ALTER TABLE [dbo].[orders] ADD  CONSTRAINT [DF]  DEFAULT ((0)) FOR [total]
GO
ALTER TABLE [dbo].[orders]  WITH CHECK ADD  CONSTRAINT [FK] FOREIGN KEY([customer_id])
REFERENCES [dbo].[customers] ([id])
ALTER TABLE [dbo].[orders] CHECK CONSTRAINT [FK]
GRANT CREATE TABLE TO shop
EXEC sys.sp_addextendedproperty @name=N'MS_Description', @value=N'It''s the name' , @level0type=N'SCHEMA',
  @level0name=N'dbo', @level1type=N'TABLE',@level1name=N'customers', @level2type=N'COLUMN',@level2name=N'name'
GO
"""
ORACLE = """
REM it's an export
SET DEFINE OFF
PROMPT Don't stop
  CREATE TABLE "SHOP"."CUSTOMERS"
   (	"ID" NUMBER(9,0) GENERATED ALWAYS AS IDENTITY MINVALUE 1 NOCYCLE,
	"NAME" VARCHAR2(20 BYTE) DEFAULT q'[it's]' COLLATE "USING_NLS_COMP",
	SUPPLEMENTAL LOG DATA (ALL) COLUMNS
   ) SEGMENT CREATION IMMEDIATE PCTFREE 10 STORAGE(INITIAL 65536 BUFFER_POOL DEFAULT) TABLESPACE "USERS"
  CREATE TABLE "SHOP"."ORDERS" ("ID" NUMBER(9), "CUSTOMER_ID" NUMBER(9), "TOTAL" NUMBER(12,2)) ;
   COMMENT ON COLUMN "SHOP"."CUSTOMERS"."NAME" IS 'It''s the name';
CREATE OR REPLACE EDITIONABLE TRIGGER t BEFORE INSERT ON orders BEGIN
  EXECUTE IMMEDIATE 'CREATE TABLE inner_table (id int)'; END;
/
  ALTER TABLE "SHOP"."CUSTOMERS" MODIFY ("ID" CONSTRAINT "NN" NOT NULL ENABLE);
  ALTER TABLE "SHOP"."CUSTOMERS" ADD CONSTRAINT "PK" PRIMARY KEY ("ID") USING INDEX PCTFREE 10 ENABLE;
ALTER TABLE orders ADD (CONSTRAINT pk PRIMARY KEY (id), CONSTRAINT fk FOREIGN KEY (customer_id) REFERENCES customers);
"""
SNOWFLAKE = """
create or replace database SHOP;
create or replace schema SHOP.SALES;
// it's from GET_DDL
create or replace TRANSIENT TABLE CUSTOMERS cluster by (ID)(
	ID NUMBER(9,0) NOT NULL autoincrement start 1 increment 1 noorder,
	NAME VARCHAR(16777216) WITH MASKING POLICY P COMMENT 'It\\'s the name',
	primary key (ID) rely
);
create or replace TABLE ORDERS (ID NUMBER(9,0), CUSTOMER_ID NUMBER(9,0), TOTAL NUMBER(12,2),
	constraint PK primary key (ID), foreign key (CUSTOMER_ID) references SHOP.SALES.CUSTOMERS(ID));
CREATE OR REPLACE PROCEDURE P() RETURNS VARCHAR LANGUAGE SQL AS 'begin create table inner_table (id int); end';
"""
SHOW_CREATE_TABLE = """
CREATE TABLE landing.shop.customers (
  id INT NOT NULL,
  name STRING COLLATE UTF8_BINARY COMMENT 'It\\'s the name',
  CONSTRAINT `pk` PRIMARY KEY (`id`) RELY)
USING delta
TBLPROPERTIES ('delta.minReaderVersion' = '3')
CREATE TABLE landing.shop.orders (id INT, customer_id INT, CONSTRAINT `pk2` PRIMARY KEY (`id`),
  CONSTRAINT `fk` FOREIGN KEY (`customer_id`) REFERENCES `landing`.`shop`.`customers` (`id`))
PARTITIONED BY (total DECIMAL(12,2))
"""
DUMPS = {
    "postgres": PG_DUMP,
    "mysql": MYSQLDUMP,
    "tsql": SSMS,
    "oracle": ORACLE,
    "snowflake": SNOWFLAKE,
    "databricks": SHOW_CREATE_TABLE,
}


@pytest.mark.parametrize("dialect", DUMPS)
def test_a_dump_gives_its_tables_keys_and_comments_and_nothing_else(project, dialect):
    printed = project.ddl(DUMPS[dialect], dialect=dialect)
    tables = {name.lower(): table for name, table in project.tables().items()}
    columns = {name: {c.lower(): type_ for c, type_ in table["columns"].items()} for name, table in tables.items()}
    number = "decimal(9,0)" if dialect in ("oracle", "snowflake") else "int"
    assert columns == {
        "customers": {"id": number, "name": {"type": "string", "description": "It's the name"}},
        "orders": {"id": number, "customer_id": number, "total": "decimal(12,2)"},
    }
    assert project.model()["links"] == {"order_customer": {"hubs": ["order", "customer"], "driving_key": "order"}}
    assert [line for line in printed.splitlines()[:-1] if "partition of orders" not in line] == []


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-8-sig"])
def test_a_script_saved_on_windows_reads_the_same(project, encoding):
    project.ddl(SSMS, dialect="tsql", source="clean")
    project.ddl(SSMS.replace("\n", "\r\n").encode(encoding), dialect="tsql")
    assert [t["columns"] for t in project.tables().values()] == [t["columns"] for t in project.tables("clean").values()]


def test_another_encoding_must_be_named(project):
    script = '\ncreate table t (id int primary key, "größe" int);'.encode("cp1252")
    assert "schema.sql:2: this is not UTF-8 text" in project.ddl(script, fails=True)
    project.ddl(script, "--encoding", "cp1252")
    assert "größe" in project.tables()["t"]["columns"]


@pytest.mark.parametrize(
    ("statement", "note"),
    [
        ("create table lost (id int primary key;", "schema.sql:2: skipped 'create table lost': a bracket is never"),
        ("create table lost as select 1 as id;", "does not list its columns"),
        ("\\i more.sql", "schema.sql:2: another script is run here"),
        ("create temp table lost (id int primary key);", "temporary"),
        ("do $$ begin create table lost (id int); end $$;", "schema.sql:2: a CREATE TABLE stands inside quotes"),
        ("alter table lost add primary key (id);", "no table lost was read"),
        ("alter table kept rename to other;", "renames are not applied"),
        ('create table lost (id int primary key, "A" int, a int);', "lost: skipped, as two of its columns"),
        ("create table lost (id real primary key);", "lost: skipped, as its key id is a float"),
        ("create table t (id int primary key, place geometry);", "t.place: stored as text"),
    ],
)
def test_what_cannot_be_read_is_named(project, statement, note):
    assert note in project.ddl(f"create table kept (id int primary key);\n{statement}")
    assert "kept" in project.tables() and "lost" not in project.tables()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("", "found no CREATE TABLE"),
        ("create table t (id int);", "No table could be imported"),
        ("create table t (id int primary key);\ninsert into t values ('cut", "schema.sql:2: a quote opens here"),
        ("/* create table t (id int primary key);", "schema.sql:1: a comment opens here"),
    ],
)
def test_a_useless_script_is_an_error(project, script, message):
    assert message in project.ddl(script, fails=True)


def test_too_large_a_file_is_refused(project, monkeypatch):
    monkeypatch.setattr(text_file, "MAX_FILE_BYTES", 1000)
    assert "larger than 1,000 bytes" in project.ddl(PG_DUMP, fails=True)


def test_later_statements_change_a_table(project):
    script = """
        create table base (made date);
        create table t (id int, old int, n int, key text, "check" text) inherits (base);
        alter table t add column new text, drop column old, alter column n type bigint;
        create unique index partial on t (n) where n > 0;
        create unique index whole on t using btree (id);"""
    table = read_ddl([project.input("t.sql", script)], "postgres").find("t")
    types = {"id": "int", "n": "bigint", "key": "string", "check": "string", "made": "date", "new": "string"}
    assert {column.name: column.type for column in table.columns} == types
    assert table.unique_keys == [("id",)]


@pytest.mark.parametrize(
    ("dialect", "written", "expected"),
    [
        ("postgres", "timestamp(3) with time zone", "timestamp"),
        ("postgres", "timestamp without time zone", "timestamp_ntz"),
        ("postgres", "character varying(9)[]", "array<string>"),
        ("postgres", "numeric", "decimal(38,10)"),
        ("postgres", "numeric(60,2)", "string"),
        ("postgres", "double precision", "double"),
        ("mysql", "bigint(20) unsigned", "decimal(20,0)"),
        ("mysql", "int unsigned", "bigint"),
        ("mysql", "tinyint(1)", "tinyint"),
        ("tsql", "tinyint", "smallint"),
        ("tsql", "timestamp", "binary"),
        ("tsql", "bit", "boolean"),
        ("tsql", "money", "decimal(19,4)"),
        ("oracle", "DATE", "timestamp_ntz"),
        ("oracle", "NUMBER(*,0)", "decimal(38,0)"),
        ("oracle", "NUMBER(5,-2)", "decimal(7,0)"),
        ("oracle", "TIMESTAMP (6) WITH LOCAL TIME ZONE", "timestamp"),
        ("snowflake", "INT", "decimal(38,0)"),
        ("snowflake", "OBJECT", "variant"),
        ("databricks", "MAP<STRING, ARRAY<DECIMAL(9,2)>>", "map<string, array<decimal(9,2)>>"),
        ("databricks", "STRUCT<a: INT NOT NULL COMMENT 'x, y', `b c`: DATE>", "struct<`a`: int, `b c`: date>"),
    ],
)
def test_a_type_holds_all_its_values(project, dialect, written, expected):
    script = project.input("t.sql", f"create table t (c {written} not null, d date);")
    assert read_ddl([script], dialect).find("t").columns[0].type == expected


def test_duckdb_nested_types():
    assert model_type("STRUCT(a INTEGER, b VARCHAR[])[]", "duckdb") == "array<struct<`a`: int, `b`: array<string>>>"


@pytest.mark.parametrize(
    ("dialect", "place"),
    [
        ("postgres", "@cdm."),
        ("databricks", "${catalog}.{{ schema }}."),
        ("tsql", "[$(Schema)]."),
        ("oracle", "&&owner.."),
    ],
)
def test_a_placeholder_stands_for_a_schema_and_is_no_location(project, dialect, place):
    printed = project.ddl(
        f"""create table {place}ward (id int primary key); create table {place}bed (id int primary key, ward int);
        alter table {place}bed add foreign key (ward) references {place}ward (id);
        create table ${{prefix}}_log (id int);""",
        dialect=dialect,
    )
    assert list(project.model()["links"]) == ["bed_ward"] and list(project.model()["sources"]["erp"]) == ["tables"]
    assert "The script has placeholders" in printed and "holds the placeholder ${prefix}" in printed


def test_a_select_of_casts_states_its_columns(project):
    script = """create table ward using delta as select cast(null as integer) as id, null::decimal(9,2) size,
        if(true, try_cast(null as date), null) as opened where 1 = 0; alter table ward add primary key (id);"""
    project.ddl(script, dialect="databricks")
    assert project.tables()["ward"]["columns"] == {"id": "int", "size": "decimal(9,2)", "opened": "date"}


def test_a_name_that_loses_letters_is_reported(project):
    printed = project.ddl("create table `顧客` (`顧客id` int primary key, `größe` text);", dialect="mysql")
    assert f"顧客 is {next(iter(project.model()['hubs']))}, 顧客id is id. Rename" in printed
