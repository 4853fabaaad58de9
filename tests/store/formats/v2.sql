BEGIN TRANSACTION;
CREATE TABLE accounts (
    name TEXT NOT NULL PRIMARY KEY, token_hash TEXT NOT NULL, created FLOAT NOT NULL
);
INSERT INTO "accounts" VALUES('red','9a2282d41e0799d018bd5c50b02e15ec26b8573ce92a9407944cdaf07bc82e0c',1.79875536329108929632e+09);
INSERT INTO "accounts" VALUES('blue','c66d4c40f8b2631109eb37debb279e4286bf23b30f59ae3633c23c8749c55052',1.79875536331156253818e+09);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('2');
CREATE TABLE entries (
    "match" INTEGER NOT NULL REFERENCES matches (number), seat INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY ("match", seat)
);
CREATE TABLE head_to_head (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    opponent_kind TEXT NOT NULL, opponent TEXT NOT NULL,
    wins INTEGER NOT NULL, draws INTEGER NOT NULL, losses INTEGER NOT NULL,
    PRIMARY KEY (arena, kind, name, opponent_kind, opponent)
) WITHOUT ROWID;
INSERT INTO "head_to_head" VALUES('gomoku','account','blue','account','red',0,0,1);
INSERT INTO "head_to_head" VALUES('gomoku','account','red','account','blue',1,0,0);
INSERT INTO "head_to_head" VALUES('gomoku','guest','b','guest','五目',1,0,0);
INSERT INTO "head_to_head" VALUES('gomoku','guest','五目','guest','b',0,0,1);
CREATE TABLE history (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL,
    "match" INTEGER NOT NULL REFERENCES matches (number),
    rating FLOAT NOT NULL, uncertainty FLOAT NOT NULL, digest BLOB NOT NULL,
    PRIMARY KEY (arena, kind, name, count)
) WITHOUT ROWID;
INSERT INTO "history" VALUES('gomoku','account','blue',1,1,1.34187663041157020417e+03,4.8395408481262080615e+02,X'A46FD859F63ECE41B5DC8E87807DC48A');
INSERT INTO "history" VALUES('gomoku','account','red',1,1,1.65812336958842979585e+03,4.8395408481262080615e+02,X'3AE7E0AE6DF4FFEBF6D335BFD1CC285C');
INSERT INTO "history" VALUES('gomoku','guest','b',1,2,1.65812336958842979585e+03,4.8395408481262080615e+02,X'04963507F790EC64D96664D5DD25BD43');
INSERT INTO "history" VALUES('gomoku','guest','五目',1,2,1.34187663041157020417e+03,4.8395408481262080615e+02,X'8385381321663C8D988E3032A4538F9F');
CREATE TABLE logs (
    "match" INTEGER NOT NULL PRIMARY KEY REFERENCES matches (number),
    data BLOB NOT NULL, digest BLOB NOT NULL
);
INSERT INTO "logs" VALUES(1,X'785E558ECD0A83400C84DF25E739EC8FDADA57291E165D41DA2AE8AA87C5776F122F4AC8F0C16492645A62480BBDDE0616B76E40BF698BE2918121B05A561E531576CA4ED92B7BE58299F369683FE7EE6B7194BD387662593878142851E181276AB6C629C9D97C80FAB07EE53DE16E0EBB449AE30FABA52C0D',X'A401D858E799AE075254AB2126FB1C89');
INSERT INTO "logs" VALUES(2,X'785EAB562A4E4D2C2956B28A3688D551CACD2F4B05B1F34A737280DC92CCE46C98546A5E0A88690814CECB2F01A9AAAED5514A4B2CCD01E9AE563250B252CACCC9494D4FCC890719A304944D294A2C07698AAD0500DCC72214',X'DA106D86ADB926F264B3DFC6142627CA');
INSERT INTO "logs" VALUES(3,X'785EAB562A4E4D2C2956B28A8ED551CACD2F4B85324B3293B3A1CCD4BC14282B2FBF04245F5DABA39496589A03D20662A71425968355D40200F35519E6',X'AD827CA306950AFBF73821338DECBA50');
INSERT INTO "logs" VALUES(4,X'785E9590C11282201086DF85F37F7009517B95A68393584EA68D621E1CDFBD5DC3039D6A1658D87FBF057651A32BFDA88EA704C426EB4FF30CF5E85F4E4855F573A7B0BBD6D59E4FC1056D7A726868AE3791B6431042DA2EC5D4971815D989A8689411688EF1637D73B97FBEF99731E9BA4A400D038B1CC4EDD12003B2A01C3A81D6D08613BBDE4B3F9615AA2EA756BA2AFB6A28672940606CBBBD1000368121A4052C21D3DB4871E0A219B43DAF6F9E7D6A71',X'F89F14245580B14D8B9D60549A346356');
INSERT INTO "logs" VALUES(5,X'785E6D8FB10EC2300C44FFC5F30D7142D2C0CCD809890975A8689110D04AB4C050F5DF39537563882E673FCBE74986B61E07D99D1C147F5E0579F4EFD608510777104886FA233542F78BF8A5BC768375495995DDD5BA923E91368D70369C114AE192F17ABED9120D01BA4160148A2FE01539A1F048C9F2D1C64CBEED9A1F0E8F800D22C820630B86542547A6EB470B3ECD904BFDBADB99F66F9EF5C766ABF90BE4253B19',X'54F13E32182CC8B3E0F158513D70B120');
INSERT INTO "logs" VALUES(6,X'785E6D4FCB0E82400CFC979EE7B045D987BF62386C64498C0A89AC7220FCBB6DF1489A76DACCF4B5D25C729DE97275601C78077A4DDFA20A8A88044A481635676710C1CE409960D11BE177222118F12F04646CBDDF1EFBE2431345197B15301A9C70460B8F00592273C00C6E44334E558F5B37D0903F4F7D45F3FE9D17EDEDB61FC18C344C',X'360A3F83C2F6F6D83010720BCCAE2C9D');
INSERT INTO "logs" VALUES(7,X'785E2D8CC10AC3300C43FF25671D6A3B49DBFDCAE821AC198C6D2DACD97A28FDF7D921D818193DE9705B4E657397EB04F75E7FB9C9F2B83D9BCCCB6CAA431B0597B518789C70F7F47D59DEF4FC49BBA1C210020B884003A8070FF06046B45F6D1E2B114002410F0A60656335425D853A88DA1EA3A534CDDE78BDDA6FF908AB95309D7F3BCE30D9',X'8B0D7B2F0804967EB959DFEB9B9C8ACC');
INSERT INTO "logs" VALUES(8,X'785E9551CB0AC32010FC17CF7350AB69E8AF941CA4B1B4B45588A63984FC7BD724A5A62F08220EEBCCEC32DBB3604D0C6CB717E058712BB09BBFDBA464CE37F1D4D91019266CCD0B7FABE5DC1907DF2E3D72CE0FDF5133F7FAC0A4C93D47FCAFF6FC7B7F73FFC54C94403C1F2E29014ED9AD38A4B4AE4E420985022504652F211444015142724809A988E87C4C21F703D8D1B4D7B4AA84EBC674D3D688BDA5E67A03ADA079353C00A8D38AE1',X'7A2E0D260C4A16474894974752D5D4BF');
INSERT INTO "logs" VALUES(9,X'785E9550D10AC2300CFC973CDFC39AD631FD15D943711544EDC04DF730F6EFE69C853D2AE17A21C9A5496619521C07391C2B3833BE3FA185DCFB57A252B2409261320C5FA64F30B745A92BCC5CA9236FE3ABCE7E1A2FA7EB3AE35F66CA943B0A1501351A38DB4DE1025C0DD7402BA8428315E67EE432F30239C7E78D27A1DF3DE2F469A0F0E540BA37CF8311B58176C6BE5DDE01524B80',X'7C9FFE897BF11BF69F9E92A13846759C');
INSERT INTO "logs" VALUES(10,X'785E3D8EB10E83300C44FFC5F30D894389D45FA918A21224D416A492B603E2DFF179E8E027EBCE3E7B97AD96B6C9F51610F1AF01F25ABF95BA285420C9199DC1A988CEE40C623B6DBE3FB8A3D9A272CF3C423BF3EA32D2B2042474B8A0473679591BCFEC07642A9F275F613FBECB8FE3C371021F8A28C0',X'A31A6CFC22C39644EE97F77E327490DA');
INSERT INTO "logs" VALUES(11,X'785E3D8EBD0E83300C84DFC5F30D8943A1F02A88218254AA6841820043C4BBD7F6D0C19F4E77FE2BB4A79877EA7A078F7F0DA0EF7A26F589C1040A466F7446863706A32399C9EF71D61976B28A6B41A5EAD94A96964923D980800A0FD468C45ED6AC67CA0D7AC5E3A3AFA89EB67869FB70FF001DF428BC',X'53D3D732431C33FC3BD55026EA5C9F17');
CREATE TABLE matches (
    number INTEGER NOT NULL PRIMARY KEY, sequence INTEGER NOT NULL, id TEXT NOT NULL,
    arena TEXT NOT NULL, game TEXT NOT NULL, status TEXT NOT NULL, detail TEXT,
    rated BOOLEAN NOT NULL, started FLOAT NOT NULL, ended FLOAT NOT NULL, turns INTEGER NOT NULL,
    seed TEXT NOT NULL, settings TEXT NOT NULL, origin TEXT NOT NULL, tournament TEXT, fixture TEXT,
    digest BLOB NOT NULL
, replaced BOOLEAN NOT NULL DEFAULT 0);
INSERT INTO "matches" VALUES(1,1,'7d39dc1b-3214-4b5f-a1bb-8e62974cdf1b','gomoku','gomoku','finished',NULL,1,1.79875536332759857179e+09,1798755363.34816,9,'38156340785464552283051048495836864728','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'444DC95E8B8562873FF88023820E92C4',0);
INSERT INTO "matches" VALUES(2,2,'9254b5a4-497f-43a1-b55b-39d578a8044c','gomoku','gomoku','finished',NULL,1,1.79875536337396740912e+09,1.79875536337742638584e+09,1,'103569033675844303344291051787797305988','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'CD52CB33137E3599F1C37CB14D2DD3A7',0);
INSERT INTO "matches" VALUES(3,3,'6728d092-e1ed-4de5-a3b6-4564b3a7cd6f','gomoku','gomoku','aborted','the operator aborted it',0,1.79875536339439797404e+09,1.79875536343380141258e+09,0,'208843632527934682683741127555944993515','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'111585551B07234ED514EA54933F8B49',0);
INSERT INTO "matches" VALUES(4,4,'095d76df-b232-48e4-b2e7-88814287b6cb','battlesnake-cup','battlesnake','finished',NULL,0,1.79875536369013929371e+09,1.79875536370372724531e+09,12,'276587733757909824808523517274499682403','{"start_delay":1.0,"move_time":0.5,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"min_players":2,"max_players":8,"width":11,"height":11,"food_spawn_chance":15,"minimum_food":1,"max_turns":12}','tournament','battlesnake-cup','{"tournament":"battlesnake-cup","key":"[0,0,[\"a\",\"b\"]]","start_seed":"64197881984128473538883018367901091091","course":"c9753e1c0386383da42d2939","worker":null}',X'7D7F7E51A1C40C35FBE329D215B8D832',0);
INSERT INTO "matches" VALUES(5,5,'ee5c45bd-1806-437c-86b6-08f531057da0','glisser-cup','glisser','finished',NULL,0,1.79875536377368783948e+09,1.79875536393250226975e+09,12,'44563740952751006310602540886942321514','{"start_delay":1.0,"move_time":30.0,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"players":2,"max_turns":6,"auto_join":10.0,"vocabulary":"current","board":null}','tournament','glisser-cup','{"tournament":"glisser-cup","key":"[0,0,[\"b\",\"a\"]]","start_seed":"67420897727969689766354970661954449922","course":"4edb7617b40cdc5002f39b89","worker":null}',X'5C251EE03AD301E828CFCB42A8D9BB0C',0);
INSERT INTO "matches" VALUES(6,6,'daae7368-4280-43dd-b02a-292cc62e07cb','gomoku-cup','gomoku','finished',NULL,0,1.79875536397355222702e+09,1.79875536397605252265e+09,12,'75742036782771571764923853182852360186','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"renju","total_time":180.0,"increment":2.0,"draw_after":12,"opening":"","protocol":"gamed"}','tournament','gomoku-cup','{"tournament":"gomoku-cup","key":"[0,0,[\"a\",\"b\"]]","start_seed":"24588735487311891152886946894249856770","course":"103f996f8e3c061afb83812f","worker":null}',X'526535358820ABF6F4947D768E43764C',0);
INSERT INTO "matches" VALUES(7,7,'c0d606e9-0eee-426e-8775-ea34aad775fb','quidditch-cup','quidditch','finished',NULL,0,1.79875536408832931512e+09,1.79875536409972763057e+09,5,'171211699637989290045365730845721744729','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"max_turns":12,"weather":false,"single_roles":false,"metadata":false}','tournament','quidditch-cup','{"tournament":"quidditch-cup","key":"[0,0,[\"a\",\"b\"]]","start_seed":"248067063664113445082548979227903065059","course":"ebc01050fe99b4a9f86b56a8","worker":null}',X'FD0038F749A3BC7E6FE73D476EB8AF66',0);
INSERT INTO "matches" VALUES(8,8,'b5d90296-bfdf-44aa-af1d-9d07e61b8579','sirpent-cup','sirpent','finished',NULL,0,1.798755364190051794e+09,1.79875536421612548833e+09,12,'332407639382129914487042586134171562904','{"start_delay":1.0,"move_time":5.0,"grace":0.05,"requeue":true,"guests":true,"house_after":null,"exhibition":false,"min_players":2,"max_players":10,"grid":{"tiling":"hexagon","radius":4},"max_rounds":12}','tournament','sirpent-cup','{"tournament":"sirpent-cup","key":"[0,0,[\"b\",\"a\"]]","start_seed":"313147998033282619988501156388285325917","course":"8e9065473955a9d588b41cb1","worker":null}',X'72DA2DA724383CA9A35F6B099C003DD0',0);
INSERT INTO "matches" VALUES(9,9,'421e0301-cc60-4d51-8d9f-538d50ebd1e9','snakewithus-cup','snakewithus','finished',NULL,0,1.79875536432913064955e+09,1.79875536433200836181e+09,12,'313038957773927738505419277716710833501','{"start_delay":1.0,"move_time":1.0,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"min_players":2,"max_players":8,"width":20,"height":20,"max_turns":12}','tournament','snakewithus-cup','{"tournament":"snakewithus-cup","key":"[0,0,[\"a\",\"b\"]]","start_seed":"284628019103402161387971377483120191983","course":"cb96ac2e7b653c3bcbc3c521","worker":null}',X'E67BC529AF6FFCAA4C80406232EAE56D',0);
INSERT INTO "matches" VALUES(10,10,'08fc0147-c5e2-4e47-9cf0-1def7d529073','engines','gomoku','finished',NULL,0,1.79878652161848735812e+09,1.79878652167328238484e+09,7,'183061811589756380848801403755068658126','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":5,"length":3,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','engines','{"tournament":"engines","key":"[0,0,[\"mine\",\"house\"]]","start_seed":"135690304232317303107271980497975299682","course":"bcee8925f98f1cbe8de577b9","worker":null,"absent":[]}',X'27185E39086F528FDAE5FAC5D573B730',1);
INSERT INTO "matches" VALUES(11,11,'945b9951-6bfa-41a7-958f-a86ec3d82a8d','engines','gomoku','finished',NULL,0,1.79878653058560872071e+09,1.79878653060937595369e+09,7,'183061811589756380848801403755068658126','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":5,"length":3,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','engines','{"tournament":"engines","key":"[0,0,[\"mine\",\"house\"]][1, 0]","start_seed":"135690304232317303107271980497975299682","course":"bcee8925f98f1cbe8de577b9","worker":null,"absent":[]}',X'949A1F2EDA328809625DDC0630AFCC66',0);
CREATE TABLE pauses (name TEXT NOT NULL PRIMARY KEY);
INSERT INTO "pauses" VALUES('blitz');
CREATE TABLE players (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    rating FLOAT NOT NULL, uncertainty FLOAT NOT NULL, matches INTEGER NOT NULL,
    wins INTEGER NOT NULL, draws INTEGER NOT NULL, losses INTEGER NOT NULL,
    played INTEGER NOT NULL, last_played FLOAT NOT NULL, reasons TEXT NOT NULL, times TEXT NOT NULL, listed BOOLEAN NOT NULL DEFAULT 0,
    PRIMARY KEY (arena, kind, name)
) WITHOUT ROWID;
INSERT INTO "players" VALUES('battlesnake-cup','house','a',1500.0,500.0,0,0,0,0,1,1.79875536370372724531e+09,'{"outgrown":1}','{"0":12}',0);
INSERT INTO "players" VALUES('battlesnake-cup','house','b',1500.0,500.0,0,0,0,0,1,1.79875536370372724531e+09,'{}','{"0":12}',0);
INSERT INTO "players" VALUES('engines','guest','mine',1500.0,500.0,0,0,0,0,1,1.79878653060937595369e+09,'{}','{"62":1,"68":1,"76":1,"92":1}',0);
INSERT INTO "players" VALUES('engines','house','house',1500.0,500.0,0,0,0,0,1,1.79878653060937595369e+09,'{"lost":1}','{"0":3}',0);
INSERT INTO "players" VALUES('glisser-cup','house','a',1500.0,500.0,0,0,0,0,1,1.79875536393250226975e+09,'{}','{"56":1,"97":1,"63":1,"88":1,"0":1,"84":1}',0);
INSERT INTO "players" VALUES('glisser-cup','house','b',1500.0,500.0,0,0,0,0,1,1.79875536393250226975e+09,'{}','{"100":1,"70":1,"68":1,"92":1,"86":1,"98":1}',0);
INSERT INTO "players" VALUES('gomoku','account','blue',1.34187663041157020417e+03,4.8395408481262080615e+02,1,0,0,1,1,1798755363.34816,'{"lost":1}','{"0":3,"14":1}',1);
INSERT INTO "players" VALUES('gomoku','account','red',1.65812336958842979585e+03,4.8395408481262080615e+02,1,1,0,0,1,1798755363.34816,'{}','{"0":4,"14":1}',1);
INSERT INTO "players" VALUES('gomoku','guest','b',1.65812336958842979585e+03,4.8395408481262080615e+02,1,1,0,0,1,1.79875536337742638584e+09,'{}','{}',1);
INSERT INTO "players" VALUES('gomoku','guest','五目',1.34187663041157020417e+03,4.8395408481262080615e+02,1,0,0,1,1,1.79875536337742638584e+09,'{"illegal_move":1}','{}',1);
INSERT INTO "players" VALUES('gomoku-cup','house','a',1500.0,500.0,0,0,0,0,1,1.79875536397605252265e+09,'{}','{"0":6}',0);
INSERT INTO "players" VALUES('gomoku-cup','house','b',1500.0,500.0,0,0,0,0,1,1.79875536397605252265e+09,'{}','{"0":6}',0);
INSERT INTO "players" VALUES('quidditch-cup','house','a',1500.0,500.0,0,0,0,0,1,1.79875536409972763057e+09,'{}','{}',0);
INSERT INTO "players" VALUES('quidditch-cup','house','b',1500.0,500.0,0,0,0,0,1,1.79875536409972763057e+09,'{"lost":1}','{}',0);
INSERT INTO "players" VALUES('sirpent-cup','house','a',1500.0,500.0,0,0,0,0,1,1.79875536421612548833e+09,'{"outgrown":1}','{"0":12}',0);
INSERT INTO "players" VALUES('sirpent-cup','house','b',1500.0,500.0,0,0,0,0,1,1.79875536421612548833e+09,'{}','{"0":12}',0);
INSERT INTO "players" VALUES('snakewithus-cup','house','a',1500.0,500.0,0,0,0,0,1,1.79875536433200836181e+09,'{"outgrown":1}','{"0":12}',0);
INSERT INTO "players" VALUES('snakewithus-cup','house','b',1500.0,500.0,0,0,0,0,1,1.79875536433200836181e+09,'{}','{"0":12}',0);
CREATE TABLE seats (
    "match" INTEGER NOT NULL REFERENCES matches (number), seat INTEGER NOT NULL,
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    rank INTEGER, reason TEXT, detail TEXT, fault TEXT, version_hash TEXT,
    PRIMARY KEY ("match", seat)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES(1,0,'gomoku','account','red',1,'won','5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(1,1,'gomoku','account','blue',2,'lost','the opponent made 5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(2,0,'gomoku','guest','五目',2,'illegal_move','99,1 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,1 is off the board, where x and y run from 0 to 14","line":"OK 99 1","time_used":0.0}',NULL);
INSERT INTO "seats" VALUES(2,1,'gomoku','guest','b',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(3,0,'gomoku','guest','bob',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "seats" VALUES(3,1,'gomoku','guest','ann',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "seats" VALUES(4,0,'battlesnake-cup','house','a',2,'outgrown','4 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(4,1,'battlesnake-cup','house','b',1,'won','5 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(5,0,'glisser-cup','house','b',1,'draw','team A scored 0 of 6 by turn 6, the last',NULL,NULL);
INSERT INTO "seats" VALUES(5,1,'glisser-cup','house','a',1,'draw','team D scored 0 of 6 by turn 6, the last',NULL,NULL);
INSERT INTO "seats" VALUES(6,0,'gomoku-cup','house','a',1,'draw','no winner after 12 moves',NULL,NULL);
INSERT INTO "seats" VALUES(6,1,'gomoku-cup','house','b',1,'draw','no winner after 12 moves',NULL,NULL);
INSERT INTO "seats" VALUES(7,0,'quidditch-cup','house','a',1,'won','220 to 110, with the snitch',NULL,NULL);
INSERT INTO "seats" VALUES(7,1,'quidditch-cup','house','b',2,'lost','110 to 220',NULL,NULL);
INSERT INTO "seats" VALUES(8,0,'sirpent-cup','house','b',1,'won','4 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(8,1,'sirpent-cup','house','a',2,'outgrown','3 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(9,0,'snakewithus-cup','house','a',2,'outgrown','1 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(9,1,'snakewithus-cup','house','b',1,'won','2 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(10,0,'engines','guest','mine',1,'won','3 in a row, 2,0 to 2,2',NULL,'5d05451969aa7189274be6ed88a1b37b');
INSERT INTO "seats" VALUES(10,1,'engines','house','house',2,'lost','the opponent made 3 in a row, 2,0 to 2,2',NULL,NULL);
INSERT INTO "seats" VALUES(11,0,'engines','guest','mine',1,'won','3 in a row, 2,0 to 2,2',NULL,'32bbd2105da2df2da06e9443408d59c1');
INSERT INTO "seats" VALUES(11,1,'engines','house','house',2,'lost','the opponent made 3 in a row, 2,0 to 2,2',NULL,NULL);
CREATE TABLE tournaments (
    name TEXT NOT NULL PRIMARY KEY, created FLOAT NOT NULL, state TEXT NOT NULL, file TEXT,
    charter TEXT NOT NULL
);
INSERT INTO "tournaments" VALUES('battlesnake-cup',1.79875536366948461531e+09,'finished',NULL,'{"name":"battlesnake-cup","game":"battlesnake","settings":{"move_time":0.5,"grace":0.05,"min_players":2,"max_players":8,"width":11,"height":11,"food_spawn_chance":15,"minimum_food":1,"max_turns":12},"format":"swiss","table_size":2,"matches_per_pairing":1,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","seed":"159668075902415005393538422398506831882","entries":[{"name":"a","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""},{"name":"b","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""}],"swiss_rounds":[[["a","b"]]]}');
INSERT INTO "tournaments" VALUES('glisser-cup',1.79875536375335788727e+09,'finished',NULL,'{"name":"glisser-cup","game":"glisser","settings":{"move_time":30.0,"grace":0.05,"players":2,"max_turns":6,"auto_join":10.0,"vocabulary":"current","board":null},"format":"swiss","table_size":2,"matches_per_pairing":1,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","seed":"91882270419234601560889243276209158941","entries":[{"name":"a","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""},{"name":"b","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""}],"swiss_rounds":[[["b","a"]]]}');
INSERT INTO "tournaments" VALUES('gomoku-cup',1.79875536396212291718e+09,'finished',NULL,'{"name":"gomoku-cup","game":"gomoku","settings":{"move_time":null,"grace":0.05,"size":15,"length":5,"rule":"renju","total_time":180.0,"increment":2.0,"draw_after":12,"opening":"","protocol":"gamed"},"format":"swiss","table_size":2,"matches_per_pairing":1,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","seed":"224831067090218573665543659862859580628","entries":[{"name":"a","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""},{"name":"b","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""}],"swiss_rounds":[[["a","b"]]]}');
INSERT INTO "tournaments" VALUES('quidditch-cup',1.79875536407485246657e+09,'finished',NULL,'{"name":"quidditch-cup","game":"quidditch","settings":{"move_time":null,"grace":0.05,"max_turns":12,"weather":false,"single_roles":false,"metadata":false},"format":"swiss","table_size":2,"matches_per_pairing":1,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","seed":"77095074055413457758142294043469350177","entries":[{"name":"a","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""},{"name":"b","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""}],"swiss_rounds":[[["a","b"]]]}');
INSERT INTO "tournaments" VALUES('sirpent-cup',1.79875536416659879686e+09,'finished',NULL,'{"name":"sirpent-cup","game":"sirpent","settings":{"move_time":5.0,"grace":0.05,"min_players":2,"max_players":10,"grid":{"tiling":"hexagon","radius":4},"max_rounds":12},"format":"swiss","table_size":2,"matches_per_pairing":1,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","seed":"253523434897404579284288313391680004608","entries":[{"name":"a","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""},{"name":"b","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""}],"swiss_rounds":[[["b","a"]]]}');
INSERT INTO "tournaments" VALUES('snakewithus-cup',1.79875536431504034996e+09,'finished',NULL,'{"name":"snakewithus-cup","game":"snakewithus","settings":{"move_time":1.0,"grace":0.05,"min_players":2,"max_players":8,"width":20,"height":20,"max_turns":12},"format":"swiss","table_size":2,"matches_per_pairing":1,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","seed":"335499535080911317275647850966639641733","entries":[{"name":"a","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""},{"name":"b","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"edition":0,"withdrawn":null,"log":""}],"swiss_rounds":[[["a","b"]]]}');
INSERT INTO "tournaments" VALUES('engines',1.79878652120157814025e+09,'finished',NULL,'{"name":"engines","game":"gomoku","settings":{"move_time":null,"grace":0.05,"size":5,"length":3,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"},"format":"round_robin","table_size":2,"matches_per_pairing":1,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","book":"","seed":"20219859735735883923153378783038730785","entries":[{"name":"mine","prints":{"":"c32d64447c6d1f0bde4ff86b370ec5f1","bot.py":"44c860d1836500d33a3011754019e673"},"version_hash":"32bbd2105da2df2da06e9443408d59c1","edition":1,"redoing":false,"withdrawn":null,"log":""},{"name":"house","prints":{"":"b426f4cb2f3c1e81923350120b027b60"},"version_hash":null,"edition":0,"redoing":false,"withdrawn":null,"log":""}],"swiss_rounds":[],"paused":false,"deserted":[],"host_failed":[],"scoring":2,"kept_winners":{},"out_of_bracket":[]}');
CREATE TABLE versions (
    arena TEXT NOT NULL, author TEXT NOT NULL, hash TEXT NOT NULL, number INTEGER NOT NULL,
    created FLOAT NOT NULL, command TEXT NOT NULL, build TEXT,
    PRIMARY KEY (arena, author, hash)
) WITHOUT ROWID;
INSERT INTO "versions" VALUES('engines','mine','32bbd2105da2df2da06e9443408d59c1',2,1.79878653028180742262e+09,'["python3","bot.py"]',NULL);
INSERT INTO "versions" VALUES('engines','mine','5d05451969aa7189274be6ed88a1b37b',1,1.79878652114228773121e+09,'["python3","bot.py"]',NULL);
CREATE INDEX matches_by_tournament ON matches (tournament) WHERE tournament IS NOT NULL;
CREATE UNIQUE INDEX matches_by_id ON matches (id);
CREATE UNIQUE INDEX matches_by_sequence ON matches (sequence);
CREATE INDEX matches_by_arena ON matches (arena);
CREATE INDEX matches_aborted ON matches (number, arena) WHERE status = 'aborted';
CREATE INDEX players_by_rating ON players (arena, rating) WHERE matches > 0;
CREATE INDEX players_by_time ON players (arena, last_played);
CREATE UNIQUE INDEX versions_by_number ON versions (arena, author, number);
CREATE INDEX players_by_kind ON players (arena, kind, rating) WHERE matches > 0
;
CREATE INDEX seats_by_name ON seats (name, "match", kind);
CREATE INDEX seats_by_name_and_arena ON seats (name, arena, "match", kind);
CREATE INDEX seats_by_version ON seats (arena, name, version_hash, "match")
    WHERE version_hash IS NOT NULL
;
COMMIT;
