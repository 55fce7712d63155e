create table t(id integer, name text, r real, b);
insert into t values (1,'a b',0.1+0.2,null),(22,'x,"y"|',1e100,x'4142'),(-3,'中é',2.0,''),(4,'two
lines',1.0/3,'7');
select * from t;
.mode csv
select * from t;
.mode tabs
select * from t;
.mode json
select * from t;
.mode line
select * from t;
.mode column
select * from t;
select id,r from t;
.mode table
select * from t;
select * from t where 0;
.mode markdown
select * from t;
.mode box
select * from t;
select id,r,b from t;
.mode list
.nullvalue NULL
create table log(note); -- a comment; with a semicolon
create trigger noted after insert on t begin
  insert into log values ('a;b'); insert into log values (case when 1 then 'end;' end);
end;
insert into t(id) values (9000000000) returning id, name /* ; */;
select * from log; select 1e15, 123456789012345678.0, 1e-5, 9e999, 7 / 2, 10.0 / 4;
.headers on
.separator ";"
select count(*) as "how many", avg(id) from t;
select * from t where 0;
.schema log
