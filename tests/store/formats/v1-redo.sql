BEGIN TRANSACTION;
CREATE TABLE accounts (
    name TEXT NOT NULL PRIMARY KEY, token_hash TEXT NOT NULL, created FLOAT NOT NULL
);
INSERT INTO "accounts" VALUES('ann','edd0a5f62da5decbff35c8103e52edc97c63d9f5e7e1b0496d7eaeaf14b73bd0',1.79878273163767147058e+09);
INSERT INTO "accounts" VALUES('bob','65d94b337ea8088dfc0ca15260725823ee9d8d2255104be9455d91e9e28215b2',1.79878273164191293713e+09);
INSERT INTO "accounts" VALUES('cy','22fdb7f2e60205ef3a3fefda8592ceacbda7dd42cf568e9d59b283758d96e74f',1.79878273164571070665e+09);
INSERT INTO "accounts" VALUES('b‍ob','ddb8ce6ce43dbe4afd5663dc5576a2f001ae6071595e4652db8033332684814d',1.79878273165345859523e+09);
INSERT INTO "accounts" VALUES('ㅤ','77129a1e10e592b293682c6680f1b4596ac01b27395237a981e2aabeccc9f90a',1.7987827316587665081e+09);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE head_to_head (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    opponent_kind TEXT NOT NULL, opponent TEXT NOT NULL,
    wins INTEGER NOT NULL, draws INTEGER NOT NULL, losses INTEGER NOT NULL,
    PRIMARY KEY (arena, kind, name, opponent_kind, opponent)
) WITHOUT ROWID;
INSERT INTO "head_to_head" VALUES('drawn','account','ann','account','bob',0,1,0);
INSERT INTO "head_to_head" VALUES('drawn','account','bob','account','ann',0,1,0);
INSERT INTO "head_to_head" VALUES('drawn','guest','x','guest','y',0,1,0);
INSERT INTO "head_to_head" VALUES('drawn','guest','y','guest','x',0,1,0);
INSERT INTO "head_to_head" VALUES('gomoku','account','ann','account','bob',2,0,1);
INSERT INTO "head_to_head" VALUES('gomoku','account','ann','guest','eve',1,0,0);
INSERT INTO "head_to_head" VALUES('gomoku','account','bob','account','ann',1,0,2);
INSERT INTO "head_to_head" VALUES('gomoku','account','bob','guest','eve',0,0,1);
INSERT INTO "head_to_head" VALUES('gomoku','account','cy','guest','eve',1,0,0);
INSERT INTO "head_to_head" VALUES('gomoku','guest','ann','guest','eve',1,0,0);
INSERT INTO "head_to_head" VALUES('gomoku','guest','eve','account','ann',0,0,1);
INSERT INTO "head_to_head" VALUES('gomoku','guest','eve','account','bob',1,0,0);
INSERT INTO "head_to_head" VALUES('gomoku','guest','eve','account','cy',0,0,1);
INSERT INTO "head_to_head" VALUES('gomoku','guest','eve','guest','ann',0,0,1);
INSERT INTO "head_to_head" VALUES('sirpent','account','ann','account','bob',0,0,1);
INSERT INTO "head_to_head" VALUES('sirpent','account','ann','guest','housebot',0,1,0);
INSERT INTO "head_to_head" VALUES('sirpent','account','bob','account','ann',1,0,0);
INSERT INTO "head_to_head" VALUES('sirpent','account','bob','guest','housebot',1,0,0);
INSERT INTO "head_to_head" VALUES('sirpent','guest','housebot','account','ann',0,1,0);
INSERT INTO "head_to_head" VALUES('sirpent','guest','housebot','account','bob',0,0,1);
CREATE TABLE history (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL,
    "match" INTEGER NOT NULL REFERENCES matches (number),
    rating FLOAT NOT NULL, uncertainty FLOAT NOT NULL,
    PRIMARY KEY (arena, kind, name, count)
) WITHOUT ROWID;
INSERT INTO "history" VALUES('drawn','account','ann',1,9,1.65812336958842979585e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('drawn','account','bob',1,9,1.65812336958842979585e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('drawn','guest','x',1,8,1.65812336958842979585e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('drawn','guest','y',1,8,1.65812336958842979585e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('gomoku','account','ann',1,2,1500.0,500.0);
INSERT INTO "history" VALUES('gomoku','account','ann',2,3,1.65812336958842979585e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('gomoku','account','ann',3,6,1.47532144844205754456e+03,4.69373231572866586721e+02);
INSERT INTO "history" VALUES('gomoku','account','ann',4,7,1.62660435796815431783e+03,4.54928362742943647855e+02);
INSERT INTO "history" VALUES('gomoku','account','bob',1,3,1.34187663041157020417e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('gomoku','account','bob',2,4,1.34187663041157020417e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('gomoku','account','bob',3,6,1.52467855155794245543e+03,4.69373231572866586721e+02);
INSERT INTO "history" VALUES('gomoku','account','bob',4,7,1.37339564203184568216e+03,4.54928362742943647855e+02);
INSERT INTO "history" VALUES('gomoku','account','cy',1,5,1500.0,500.0);
INSERT INTO "history" VALUES('gomoku','guest','ann',1,1,1.65812336958842979585e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('gomoku','guest','eve',1,1,1.34187663041157020417e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('gomoku','guest','eve',2,2,1.20697744996273809191e+03,4.69488299464041290319e+02);
INSERT INTO "history" VALUES('gomoku','guest','eve',3,4,1.36453764612401346313e+03,4.55654439440017199579e+02);
INSERT INTO "history" VALUES('gomoku','guest','eve',4,5,1.24056128629447221098e+03,4.43496095150129292488e+02);
INSERT INTO "history" VALUES('sirpent','account','ann',1,10,1.34187663041157020417e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('sirpent','account','bob',1,10,1.65812336958842979585e+03,4.8395408481262080615e+02);
INSERT INTO "history" VALUES('sirpent','guest','housebot',1,10,1.54303573021124134354e+03,4.83493453368142695565e+02);
CREATE TABLE logs (
    "match" INTEGER NOT NULL PRIMARY KEY REFERENCES matches (number),
    data BLOB NOT NULL, digest BLOB NOT NULL
);
INSERT INTO "logs" VALUES(1,X'785E258DC10E83300C43FFC5671FDAC1057E05A1A91A65AAC88A34CA3854FD77124D517C7889ED8A238672609C1C3D7567E2B3FFA211383A50D5AB0E1CC07C8AE84349AFED6FB1314BCC8B01CF073BF60AF25E2CA336620DA758434587114924BE833CAD047A5DBEE132EBDC6E6E0E2866',X'F9E96D7A0A00A56E18D9AF9302BE60D2');
INSERT INTO "logs" VALUES(2,X'785E258C4B0A80301043EF927516ADEEBC8A8814AD228E15B4EAA27877679040E0914FC119433ED1B48E9EAE23B6FD8EC67074A0BA07D325A2515E86F5AFAA94631A0D3D2BD68A69CFB62C2F31854BECB5A042834524CE417ABB86A6E3111E1B76EF072002263D',X'16F17C0AB80B7C7990A7BD8BD51C4199');
INSERT INTO "logs" VALUES(3,X'785E258DC10E83300C43FFC5671FDAC1057E05A1A91A1D4264451A651CAAFE3BC950141F5E62BB608F21EFE807474FDD91F86CBF68048E0E54F5AA1D3B301D22FA9097D77A5BFEA324A6C980E7830D5B0569CB96512AF10E87584341831E8B489C833CAD047A9DBEE134EB582F6DC62865',X'21CB2BAA788190AA11AA643448FD6E4C');
INSERT INTO "logs" VALUES(4,X'785E258C3B0A80301044EF32F51489765E4544824611D7081AB508DEDD5D6C06DEFC0ACE18F289A675F4741DB1ED773486A303553D982E118DF232AC7F555DE5984643CF8AB562DAB32DCB4B4CE1127B2DA8D06011897390DEAEA1E97884C786DDFB012048263E',X'3DF0C0E6A728C50A81C1692E8EF3120C');
INSERT INTO "logs" VALUES(5,X'785E258C4B0A80301043EF927516ADEEBC8A8814AD228E15B4EAA27877679040E0914FC119433ED1B48E9EAE23B6FD8EC67074A0BA07D325A2515E86F5AFAA94631A0D3D2BD68A69CFB62C2F31854BECB5A042834524CE417ABB86A6E3111E1B76EF072002263D',X'51701815F59F956153123D90C4F83052');
INSERT INTO "logs" VALUES(6,X'785E1D8DC10EC2300C43FFC5671F5A0687ED57D0842A56D044E824D6C1A1DABFCF41517C78B1E38635A7BA62B806466A47E2BD7CB3130406501AA53D7BB06C6632D4F9FE7243BC28A311CA65FA139ED8F12C5096EA4FDA4E3CD2665ED1D061C06C969FC96EDE025DA74FFA7974DC0F8FD2289E',X'09DB570CC8A92EF007B4690CCCEBE7D6');
INSERT INTO "logs" VALUES(7,X'785E258DC10E83300C43FFC5671FDAC1057E05A1A91A1D4264451A651CAAFE3BC950141F5E62BB608F21EFE807474FDD91F86CBF68048E0E54F5AA1D3B301D22FA9097D77A5BFEA324A6C980E7830D5B0569CB96512AF10E87584341831E8B489C833CAD047A9DBEE134EB582F6DC62865',X'FEC73F04EB4197BD0AA20D91872E0054');
INSERT INTO "logs" VALUES(8,X'785EAB562A4E4D2C2956B28A36D0318CD551CACD2F4B05F1940C740C9474940C750C9580A22599C9D9103506405E6A5E0A8863A86304E4E4E597803454D7EA28A52596E6808C02B1538A12CB418A626B01708E1D5C',X'E2460D0513183AA2A3D93359FF9EBD88');
INSERT INTO "logs" VALUES(9,X'785EAB562A4E4D2C2956B28A36D0318CD551CACD2F4B05F1940C740C9474940C750C9580A22599C9D9103506405E6A5E0A8863A86304E4E4E597803454D7EA28A52596E6808C02B1538A12CB418A626B01708E1D5C',X'113FBDFF704202AF8ECB2CFC14F3BB0D');
INSERT INTO "logs" VALUES(10,X'785E9D52DB0E82300CFD973DF7C16D5CC45F313C2C32A3515902431E08FF6EDB81B84442424AB6D273760A3D1B446B8D6FC5E92C41C1014381C4A03CAC21931312F0058D4F215A8278B9B7254551BBC6DFAC69BD00D1BAEE9B731D6BF3CED8FCFE87BF1BEF2DF7E63E533E6B459A2B9CDF73AB1A5B3D76E0D17C36BE9BFF833938797FBF3C68F2E4A34ED9CE44F3B644063A2E302B70A75591C939E8F014286CEB8A7435645080443405790485EE27A09083ED34E80C99B5F364FE3082B89AEE49578BF2AA313D2914074873BC503AC9CBF103A98ABE54',X'87A4887A5BBA54B210D3529A83655A8E');
INSERT INTO "logs" VALUES(11,X'785E25CC3D0E80201403E0BB747E83E862B88A612080D18890F0A303E1EEF2E2F8B5691BB2D325436E130945B8E3E358185C40A17A3FD2729A8B5341EB3CE882FDC508B1F0A275C2AEABE7AF06010993743E9CC5286CD22F2F54FF0071832281',X'8940A63AD4B1C16D250DF65AE7B8FEA0');
INSERT INTO "logs" VALUES(12,X'785EAB562A4E4D2C2956B28A3688D551CACD2F4B05B1F34A737280DC92CCE46C98546A5E0A88690814CECB2F01A9AAAED5514A4B2CCD01E9AE563250B2524A2E4A2CCE484D51024AA414259683D4C7D6020030891FFE',X'D9AC77489A4100CA4454CCCE18B50762');
INSERT INTO "logs" VALUES(13,X'785EAB562A4E4D2C2956B28A3688D551CACD2F4B05B1F34A737280DC92CCE46C10D7D0C81CC84BCD4B017380CCBCFC1290BAEA5A1DA5B4C4D21C90FE6A2503252BA5E4A2C4E28CD41425A0444A516239487D6C2D0063372068',X'C9D5C6E5624195F10D388AD457E5338A');
INSERT INTO "logs" VALUES(14,X'785E158C3B0E80201404EFB2F52B804213AE622808603422247CB420DE5D5E39B3991DA8C1B60ABD09928670E72730419000A51EE394ED7417CB85A45A2787E41925A90929372EC647D86D8FFC3520A1E18AAD47F098832FF6E5C27C3F73D32282',X'BA957F66EDCAAE28E7A6C2288331DF18');
INSERT INTO "logs" VALUES(15,X'785E558E490A84400C45EF92F55FD4600F7A1571516809D2DD0A5AEA42BC7BFF942B09495EF8990E5962488B54B581C5CD1BC86FDAA26A6260048CD633B1EF2A185D669BD96776990B3217A4A1FDE80236DC8D5A1CBB4B72F028F0C0132FBC51521AA7A4778F13D287F5ABFF297773D875A439FFD2FD2C44',X'1CC940EEFF60BDBFC253119E11F1FC7B');
INSERT INTO "logs" VALUES(16,X'785E5D8ECD0E82301084DF65CF73E81F2ABE8AE1D0404D8C0289543910DE9DD9BD9878E8F44BBEE97637594AAE8B5C6F0E1E7FA7838CF3B7A815AA28E0E52C3D937D4BE5601C8CA371344E648EA98FFEA9635283E0C11A42FBFB8F85320DEAD545243438E18C0B5872B4D35C758B6D87DCF3E7A5FB2A0FEFBCEAAB6E3F00329B2F2E',X'EBF3E52768AD877778826DDBB58F4E54');
INSERT INTO "logs" VALUES(17,X'785E658E4B0EC2300C44EFE2F52C9A0F847215D445448384A0ADD4A6B0A87A773C4977C88A3DB65F6C6FB2A49817B9DE1A18FCBD0E324C9FC4BE68D309186C0DEA6D4D4C491A506BA954A8DD01517BD53A2E3FEF2F8E33082D7C80E2C5B85A4D8934F615B070F038E18C800B5A1865088C53E645DB0E79C4F5CDEBA9FB397EF9B1DB7F680831B3',X'8852F61790F3862055A470FC237D23C1');
INSERT INTO "logs" VALUES(18,X'785E6D8FBD0EC2300C84DFC5F30DE4A7FCBD0AEA10D12021A0956880A1EABB73E78189C1CE67DFC54E169B6B69B31D4F1B04FC891EF698DE550EA31C0D3A128FF8ABBC272520781653F62C4ECEC9399339B45DCF370DA5C4B55D06FD1E2AB981963A0E72A89D90D1618B1DF6382050A731D2334E4D6F5B56D8A5BCEEFA897878968FEEF6EB175B3B33BD',X'D3DDF4006CD599D198DE559EE91F7176');
INSERT INTO "logs" VALUES(19,X'785E5D8EB10EC2300C44FFC5F30D899352E057508788060901AD44030C55FF9D73C2C490E439BEF3799525A7B2C8F1E4E0F17706C8637E67EB0A5B2AE0E3786B2B68A85FC65AD9570E3F917124734EB99E6F2D25D01CA011DA33B1F32D96923C8DA6E008044474D8A1C71E0778C7EE34175B64DD2097F4BADBCAC6E3337DCC356C5FAF032FC5',X'473A28A864BCAC811B68D621DB3D2B02');
INSERT INTO "logs" VALUES(20,X'785E558ECB0E83201045FF65D67701F868EBAF18174469D2B4D5445117C47FF78EBA318499430EDC21C9147C9CA4AA0D2C6EBB81FC8725A813032360B58E8DF758DD79709751CE0EB650CEC94C889FF6AB09B660FC6D5186BE3B1C1C32E42850E281275E54FD107572DA206F3FFFF487CADDE8577DD26C3B20EC2CAC',X'DF0999D2A4D980FC7CF833C32CF75567');
CREATE TABLE matches (
    number INTEGER NOT NULL PRIMARY KEY, sequence INTEGER NOT NULL, id TEXT NOT NULL,
    arena TEXT NOT NULL, game TEXT NOT NULL, status TEXT NOT NULL, detail TEXT,
    rated BOOLEAN NOT NULL, started FLOAT NOT NULL, ended FLOAT NOT NULL, turns INTEGER NOT NULL,
    seed TEXT NOT NULL, settings TEXT NOT NULL, origin TEXT NOT NULL, tournament TEXT, fixture TEXT,
    digest BLOB NOT NULL
);
INSERT INTO "matches" VALUES(1,1,'930d0f7a-cc2f-4fc3-9101-3d872fb62b7c','gomoku','gomoku','finished',NULL,1,1798782731.6183,1.79878273161916589733e+09,4,'120148649362273396488980308119586228539','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'6452A9B6FCBAE044D2BEC0CA7AC4608A');
INSERT INTO "matches" VALUES(2,2,'df48c3fe-c97f-441c-9734-511b10aab89e','gomoku','gomoku','finished',NULL,1,1.79878273166233801838e+09,1.79878273166288566589e+09,3,'200858638465612062220064905175464097739','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'07E14BA3D5285B782F69CDBEB75A12D3');
INSERT INTO "matches" VALUES(3,3,'040010c7-4141-4066-9b99-6b3f50101274','gomoku','gomoku','finished',NULL,1,1.79878273166620635988e+09,1.79878273166675448418e+09,4,'285470952125475900712125345811785008946','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'7DC9D5B21AF70A596A1521272724B963');
INSERT INTO "matches" VALUES(4,4,'a0bf15d7-0a20-445c-9654-a8bf518bf916','gomoku','gomoku','finished',NULL,1,1.79878273167008757588e+09,1.79878273167112898828e+09,3,'200179871182887298799852314762374554850','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'6921A27F4ADB36A08FBAF0D9F5DDEB1C');
INSERT INTO "matches" VALUES(5,5,'6aa4c6b0-67e6-45fc-bc9c-659cffaa9cf3','gomoku','gomoku','finished',NULL,1,1.79878273168189787862e+09,1.7987827316854884624e+09,3,'163006338284407692597716437307949171444','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'269C2C92E083259072E2EF52E895C795');
INSERT INTO "matches" VALUES(6,6,'c9c6c95f-fbf8-424d-b03c-38bd31b7fdce','gomoku','gomoku','finished',NULL,1,1.79878273168748474119e+09,1.79878273168946385381e+09,4,'117153895450509682701194300604888359602','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'25FC233297E8CF4E284D762C4900AA7F');
INSERT INTO "matches" VALUES(7,7,'8f970a02-7eb6-4643-b368-7957db8690f3','gomoku','gomoku','finished',NULL,1,1.79878273169772887225e+09,1.79878273170160603525e+09,4,'119848734029413615842772470286015113150','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'6A15CDC3DB336190547B9CBF308F5F37');
INSERT INTO "matches" VALUES(8,8,'9d19b780-f97b-4cb2-8351-6677a463c726','drawn','gomoku','finished',NULL,1,1.79878273170630097396e+09,1.7987827317066173553e+09,2,'276497448186714524823160980518507396754','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":2,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'CEC6E78F511719E029EE1017A22ECC46');
INSERT INTO "matches" VALUES(9,9,'dcdca505-1c3e-4c1d-b97b-70536e53e7a2','drawn','gomoku','finished',NULL,1,1.79878273171009683611e+09,1.79878273171042299275e+09,2,'32016293750612786620878012498152810214','{"start_delay":0.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":2,"opening":"","protocol":"gamed"}','queue',NULL,NULL,X'3068AEF07A9E347B06C063F4BE791C6E');
INSERT INTO "matches" VALUES(10,10,'b6655a24-a8d2-45eb-ae00-9c7eb84d3dfd','sirpent','sirpent','finished',NULL,1,1.79878273341776037221e+09,1.79878273345337724685e+09,12,'176448508544734151858573365524673178738','{"start_delay":0.0,"move_time":5.0,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"min_players":3,"max_players":3,"grid":{"tiling":"hexagon","radius":25},"max_rounds":12}','queue',NULL,NULL,X'C2CDA6C67832C5EAAED4E497F8EF220E');
INSERT INTO "matches" VALUES(11,11,'0e34cc7d-ee39-4b93-9974-7e8e7f14c44b','cup','gomoku','finished',NULL,0,1.79878273372048687935e+09,1.79878273373168897633e+09,2,'289313464964203586763118042132854881162','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"ben️\",\"dave\"]]","start_seed":"257986093862615881974478588650810649926","course":"be7b9313263026e1dde6ba94","worker":null}',X'616EEBA34191FD5A939B0E98FB75EF27');
INSERT INTO "matches" VALUES(12,12,'f43f771c-38f6-4257-8b53-81ecd37e0328','cup','gomoku','finished',NULL,0,1.79878273372490501405e+09,1.79878273375435042379e+09,1,'34559306059946254226653621163303706936','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"dave\",\"ben️\"]]","start_seed":"257986093862615881974478588650810649926","course":"098ad51d957e495f366dc5d8","worker":null}',X'7B88C04FDD6B6D56F8EF0A65ACEC111A');
INSERT INTO "matches" VALUES(13,13,'6b26c8b8-4849-4cb1-bd92-dc8ab73864ae','cup','gomoku','finished',NULL,0,1.79878273381784749033e+09,1.79878273383129572864e+09,1,'193975692613279780698837575472921393908','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"dave\",\"amy\"]]","start_seed":"257986093862615881974478588650810649926","course":"6754327309092791bf8f1463","worker":null}',X'1C54DE772578CD37E61CEBDCA0CC7F2F');
INSERT INTO "matches" VALUES(14,14,'db896564-baca-4c14-a106-ec309d81cc74','cup','gomoku','finished',NULL,0,1.79878273382482576367e+09,1.798782733852836132e+09,2,'123950812571350856536881551611599430228','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"amy\",\"dave\"]]","start_seed":"257986093862615881974478588650810649926","course":"fd417fa00c07a22091de9be6","worker":null}',X'E80778C9908D03AE346994B761B6D4AC');
INSERT INTO "matches" VALUES(15,15,'cb5654bf-6170-45a7-a6d0-3822f8f790e0','cup','gomoku','finished',NULL,0,1798782733.8896,1.79878273389159059527e+09,9,'17792265869607217802999688322220702917','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"amy\",\"ben️\"]]","start_seed":"257986093862615881974478588650810649926","course":"5d79110deb61d3447b1c892d","worker":null}',X'0AC655AC46ED64210652036F524D38E8');
INSERT INTO "matches" VALUES(16,16,'f6bb270c-a051-477d-860e-21ab5276fdf9','cup','gomoku','finished',NULL,0,1.79878273392413735387e+09,1.79878273393517971036e+09,10,'69805044223314049810199763441356885782','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"ben️\",\"amy\"]]","start_seed":"257986093862615881974478588650810649926","course":"68c97230ad8e3eff7cf1522e","worker":null}',X'CB0DC5722A7A3A4C0927C29B603F6664');
INSERT INTO "matches" VALUES(17,17,'8c93758a-9f57-4586-bce5-3f81721bf165','cup','gomoku','finished',NULL,0,1.79878273414711189266e+09,1.79878273416358184814e+09,11,'289313464964203586763118042132854881162','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"ben️\",\"dave\"]][0, 1]","start_seed":"257986093862615881974478588650810649926","course":"238702de98e7b81d79279b67","worker":null}',X'46D5DE0E6FDB914612908AE3E8102C07');
INSERT INTO "matches" VALUES(18,18,'ba51eb70-f119-483a-bc8d-8ca995c5e7fe','cup','gomoku','finished',NULL,0,1.79878273416221714023e+09,1798782734.18869,12,'34559306059946254226653621163303706936','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"dave\",\"ben️\"]][1, 0]","start_seed":"257986093862615881974478588650810649926","course":"e37db414b1d84f504bcb5be0","worker":null}',X'75A6812B671357B0D2FC75DB5EA8492B');
INSERT INTO "matches" VALUES(19,19,'307a1ecb-29c7-4b37-b5b2-9509d89f511b','cup','gomoku','finished',NULL,0,1.79878273424549460415e+09,1.79878273426166749001e+09,10,'193975692613279780698837575472921393908','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"dave\",\"amy\"]][1, 0]","start_seed":"257986093862615881974478588650810649926","course":"21f86c113e59d9f32ab2d66e","worker":null}',X'D26F8E6E41F656F7BBE84185B5F2A2DC');
INSERT INTO "matches" VALUES(20,20,'e14b9fd6-173f-4b4c-9e5e-bb9e66f38c99','cup','gomoku','finished',NULL,0,1.79878273427195572858e+09,1.79878273427818107608e+09,9,'123950812571350856536881551611599430228','{"start_delay":1.0,"move_time":null,"grace":0.05,"requeue":false,"guests":true,"house_after":null,"exhibition":false,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"}','tournament','cup','{"tournament":"cup","key":"[0,0,[\"amy\",\"dave\"]][0, 1]","start_seed":"257986093862615881974478588650810649926","course":"6648d3bfdaa5292d2364ad8d","worker":null}',X'3218E4D3C11B99983123BEC4BDCEC6BD');
CREATE TABLE players (
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    rating FLOAT NOT NULL, uncertainty FLOAT NOT NULL, matches INTEGER NOT NULL,
    wins INTEGER NOT NULL, draws INTEGER NOT NULL, losses INTEGER NOT NULL,
    played INTEGER NOT NULL, last_played FLOAT NOT NULL, reasons TEXT NOT NULL, times TEXT NOT NULL,
    PRIMARY KEY (arena, kind, name)
) WITHOUT ROWID;
INSERT INTO "players" VALUES('cup','guest','amy',1500.0,500.0,0,0,0,0,6,1.79878273427818107608e+09,'{}','{"40":1,"14":16,"63":1,"72":1,"66":1,"57":1}');
INSERT INTO "players" VALUES('cup','guest','ben️',1500.0,500.0,0,0,0,0,6,1798782734.18869,'{"lost":2}','{"14":14,"78":1,"23":1,"70":1,"0":3,"79":1,"82":1}');
INSERT INTO "players" VALUES('cup','guest','dave',1500.0,500.0,0,0,0,0,8,1.79878273427818107608e+09,'{"crashed":4,"lost":4}','{"90":1,"23":3,"14":7,"0":5,"28":1,"54":1,"68":1,"81":1}');
INSERT INTO "players" VALUES('drawn','account','ann',1.65812336958842979585e+03,4.8395408481262080615e+02,1,0,1,0,1,1.79878273171042299275e+09,'{}','{"0":1}');
INSERT INTO "players" VALUES('drawn','account','bob',1.65812336958842979585e+03,4.8395408481262080615e+02,1,0,1,0,1,1.79878273171042299275e+09,'{}','{"0":1}');
INSERT INTO "players" VALUES('drawn','guest','x',1.65812336958842979585e+03,4.8395408481262080615e+02,1,0,1,0,1,1.7987827317066173553e+09,'{}','{"0":1}');
INSERT INTO "players" VALUES('drawn','guest','y',1.65812336958842979585e+03,4.8395408481262080615e+02,1,0,1,0,1,1.7987827317066173553e+09,'{}','{"0":1}');
INSERT INTO "players" VALUES('gomoku','account','ann',1.62660435796815431783e+03,4.54928362742943647855e+02,4,3,0,1,4,1.79878273170160603525e+09,'{"illegal_move":1}','{"0":5,"14":1}');
INSERT INTO "players" VALUES('gomoku','account','bob',1.37339564203184568216e+03,4.54928362742943647855e+02,4,1,0,3,4,1.79878273170160603525e+09,'{"illegal_move":3}','{"0":3,"57":1,"14":1}');
INSERT INTO "players" VALUES('gomoku','account','cy',1500.0,500.0,1,1,0,0,1,1.7987827316854884624e+09,'{}','{"0":1}');
INSERT INTO "players" VALUES('gomoku','guest','ann',1.65812336958842979585e+03,4.8395408481262080615e+02,1,1,0,0,1,1.79878273161916589733e+09,'{}','{"0":2}');
INSERT INTO "players" VALUES('gomoku','guest','eve',1.24056128629447221098e+03,4.43496095150129292488e+02,4,1,0,3,4,1.7987827316854884624e+09,'{"illegal_move":3}','{"0":4}');
INSERT INTO "players" VALUES('sirpent','account','ann',1.34187663041157020417e+03,4.8395408481262080615e+02,1,0,0,1,1,1.79878273345337724685e+09,'{"outgrown":1}','{"0":8,"78":1,"70":1,"59":1,"75":1}');
INSERT INTO "players" VALUES('sirpent','account','bob',1.65812336958842979585e+03,4.8395408481262080615e+02,1,1,0,0,1,1.79878273345337724685e+09,'{}','{"0":10,"23":1,"76":1}');
INSERT INTO "players" VALUES('sirpent','guest','housebot',1.54303573021124134354e+03,4.83493453368142695565e+02,1,0,0,1,1,1.79878273345337724685e+09,'{"outgrown":1}','{"73":1,"0":5,"40":1,"33":3,"23":1,"75":1}');
CREATE TABLE seats (
    "match" INTEGER NOT NULL REFERENCES matches (number), seat INTEGER NOT NULL,
    arena TEXT NOT NULL, kind TEXT NOT NULL, name TEXT NOT NULL,
    rank INTEGER, reason TEXT, detail TEXT, fault TEXT, entry TEXT,
    PRIMARY KEY ("match", seat)
) WITHOUT ROWID;
INSERT INTO "seats" VALUES(1,0,'gomoku','guest','ann',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(1,1,'gomoku','guest','eve',2,'illegal_move','99,99 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,99 is off the board, where x and y run from 0 to 14","line":"OK 99 99","time_used":0.0001}',NULL);
INSERT INTO "seats" VALUES(2,0,'gomoku','guest','eve',2,'illegal_move','99,99 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,99 is off the board, where x and y run from 0 to 14","line":"OK 99 99","time_used":0.0}',NULL);
INSERT INTO "seats" VALUES(2,1,'gomoku','account','ann',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(3,0,'gomoku','account','ann',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(3,1,'gomoku','account','bob',2,'illegal_move','99,99 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,99 is off the board, where x and y run from 0 to 14","line":"OK 99 99","time_used":0.0}',NULL);
INSERT INTO "seats" VALUES(4,0,'gomoku','account','bob',2,'illegal_move','99,99 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,99 is off the board, where x and y run from 0 to 14","line":"OK 99 99","time_used":0.0001}',NULL);
INSERT INTO "seats" VALUES(4,1,'gomoku','guest','eve',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(5,0,'gomoku','guest','eve',2,'illegal_move','99,99 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,99 is off the board, where x and y run from 0 to 14","line":"OK 99 99","time_used":0.0}',NULL);
INSERT INTO "seats" VALUES(5,1,'gomoku','account','cy',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(6,0,'gomoku','account','bob',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(6,1,'gomoku','account','ann',2,'illegal_move','99,99 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,99 is off the board, where x and y run from 0 to 14","line":"OK 99 99","time_used":0.0001}',NULL);
INSERT INTO "seats" VALUES(7,0,'gomoku','account','ann',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(7,1,'gomoku','account','bob',2,'illegal_move','99,99 is off the board, where x and y run from 0 to 14','{"reason":"illegal_move","detail":"99,99 is off the board, where x and y run from 0 to 14","line":"OK 99 99","time_used":0.0}',NULL);
INSERT INTO "seats" VALUES(8,0,'drawn','guest','x',1,'draw','no winner after 2 moves',NULL,NULL);
INSERT INTO "seats" VALUES(8,1,'drawn','guest','y',1,'draw','no winner after 2 moves',NULL,NULL);
INSERT INTO "seats" VALUES(9,0,'drawn','account','bob',1,'draw','no winner after 2 moves',NULL,NULL);
INSERT INTO "seats" VALUES(9,1,'drawn','account','ann',1,'draw','no winner after 2 moves',NULL,NULL);
INSERT INTO "seats" VALUES(10,0,'sirpent','guest','housebot',2,'outgrown','1 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(10,1,'sirpent','account','ann',2,'outgrown','1 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(10,2,'sirpent','account','bob',1,'won','2 long after 12 turns',NULL,NULL);
INSERT INTO "seats" VALUES(11,0,'cup','guest','ben️',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(11,1,'cup','guest','dave',2,'crashed','it exited with status 3','{"reason":"crashed","detail":"it exited with status 3","time_used":0.0082,"exit_status":3}',NULL);
INSERT INTO "seats" VALUES(12,0,'cup','guest','dave',2,'crashed','it exited with status 3','{"reason":"crashed","detail":"it exited with status 3","time_used":0.0,"exit_status":3}',NULL);
INSERT INTO "seats" VALUES(12,1,'cup','guest','ben️',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(13,0,'cup','guest','dave',2,'crashed','it exited with status 3','{"reason":"crashed","detail":"it exited with status 3","time_used":0.0127,"exit_status":3}',NULL);
INSERT INTO "seats" VALUES(13,1,'cup','guest','amy',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(14,0,'cup','guest','amy',1,'won','the opponent lost by a fault',NULL,NULL);
INSERT INTO "seats" VALUES(14,1,'cup','guest','dave',2,'crashed','it exited with status 3','{"reason":"crashed","detail":"it exited with status 3","time_used":0.0127,"exit_status":3}',NULL);
INSERT INTO "seats" VALUES(15,0,'cup','guest','amy',1,'won','5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(15,1,'cup','guest','ben️',2,'lost','the opponent made 5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(16,0,'cup','guest','ben️',2,'lost','the opponent made 5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(16,1,'cup','guest','amy',1,'won','5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(17,0,'cup','guest','ben️',1,'won','5 in a row, 0,1 to 4,1',NULL,NULL);
INSERT INTO "seats" VALUES(17,1,'cup','guest','dave',2,'lost','the opponent made 5 in a row, 0,1 to 4,1',NULL,NULL);
INSERT INTO "seats" VALUES(18,0,'cup','guest','dave',2,'lost','the opponent made 5 in a row, 0,1 to 4,1',NULL,NULL);
INSERT INTO "seats" VALUES(18,1,'cup','guest','ben️',1,'won','5 in a row, 0,1 to 4,1',NULL,NULL);
INSERT INTO "seats" VALUES(19,0,'cup','guest','dave',2,'lost','the opponent made 5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(19,1,'cup','guest','amy',1,'won','5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(20,0,'cup','guest','amy',1,'won','5 in a row, 0,0 to 4,0',NULL,NULL);
INSERT INTO "seats" VALUES(20,1,'cup','guest','dave',2,'lost','the opponent made 5 in a row, 0,0 to 4,0',NULL,NULL);
CREATE TABLE tournaments (
    name TEXT NOT NULL PRIMARY KEY, created FLOAT NOT NULL, state TEXT NOT NULL, file TEXT,
    charter TEXT NOT NULL
);
INSERT INTO "tournaments" VALUES('cup',1.79878273364385175706e+09,'finished','cup.yaml','{"name":"cup","game":"gomoku","settings":{"move_time":null,"grace":0.05,"size":15,"length":5,"rule":"standard","total_time":180.0,"increment":2.0,"draw_after":null,"opening":"","protocol":"gamed"},"format":"round_robin","table_size":2,"matches_per_pairing":2,"rounds":null,"ponder":false,"sprt":null,"openings":"cf1cbb66a638b4860a516671fb74850e","book":"","seed":"46415718911708583347300283360550038676","entries":[{"name":"amy","prints":{"":"ac4892a2929aaa49f033f2a96e0b40ae","bot.py":"4f1767a0e9e07f45575b1a50dc66430b"},"edition":0,"redoing":false,"withdrawn":null,"log":""},{"name":"ben️","prints":{"":"ac4892a2929aaa49f033f2a96e0b40ae","bot.py":"d5a9dee8fdb07af0afabd7e3365644a3"},"edition":0,"redoing":false,"withdrawn":null,"log":""},{"name":"dave","prints":{"":"ac4892a2929aaa49f033f2a96e0b40ae","bot.py":"8c02769d99aacc772db5c53e7b453e09"},"edition":1,"redoing":false,"withdrawn":null,"log":""}],"swiss_rounds":[],"paused":false,"deserted":[]}');
CREATE INDEX matches_by_tournament ON matches (tournament) WHERE tournament IS NOT NULL;
CREATE UNIQUE INDEX matches_by_id ON matches (id);
CREATE UNIQUE INDEX matches_by_sequence ON matches (sequence);
CREATE INDEX matches_by_arena ON matches (arena);
CREATE INDEX matches_aborted ON matches (number, arena) WHERE status = 'aborted';
CREATE INDEX seats_by_name ON seats (name, "match");
CREATE INDEX seats_by_name_and_arena ON seats (name, arena, "match");
CREATE INDEX players_by_rating ON players (arena, rating) WHERE matches > 0;
CREATE INDEX players_by_time ON players (arena, last_played);
COMMIT;
