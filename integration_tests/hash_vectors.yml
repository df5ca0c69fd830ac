# For each profile: a key's parts or a payload's columns as [type, value], the text that is hashed, and the hash
# as the profile stores it by default. Stored vaults depend on every line here.

vaultdbt:
  - {"parts": [["string", "K1"]], "text": "K1", "hash": "badb7283766a112aebdb2936077a25f5db85ea465cdbac330ba6641d38c4ac77"}
  - {"parts": [["string", " p-1xx "]], "text": "P-1XX", "hash": "e3f277f715789aad708c065d1364c0506138c66fdb560dac47c131ceffac5b33"}
  - {"parts": [["string", "\tk1\u00a0"]], "text": "K1", "hash": "badb7283766a112aebdb2936077a25f5db85ea465cdbac330ba6641d38c4ac77"}
  - {"parts": [["string", "a b"]], "text": "A B", "hash": "fea4c5ce720c1d6a1cbc47c1607cc4ea172a69de8948e76d67910120597950fc"}
  - {"parts": [["string", "Stra\u00dfe"]], "text": "STRASSE", "hash": "b97805af0949694d12dec848dcd294fef9d063f7965c7bb955a8c5eb51a8088f"}
  - {"parts": [["string", "caf\u00e9"]], "text": "CAF\u00c9", "hash": "264977a5234665644138d51f00742b814445153e7792f6dd08dfb9968261d4f2"}
  - {"parts": [["string", "01001"]], "text": "01001", "hash": "48a26f566b1a8decc716b50b26d67708882b46e1ab6d5771606a271d276b4e0e"}
  - {"parts": [["bigint", "1001"]], "text": "1001", "hash": "fe675fe7aaee830b6fed09b64e034f84dcbdaeb429d9cccd4ebb90e15af8dd71"}
  - {"parts": [["decimal(38,2)", "1001.00"]], "text": "1001", "hash": "fe675fe7aaee830b6fed09b64e034f84dcbdaeb429d9cccd4ebb90e15af8dd71"}
  - {"parts": [["decimal(38,0)", "1000"]], "text": "1000", "hash": "40510175845988f13f6162ed8526f0b09f73384467fa855e1e79b44a56562a58"}
  - {"parts": [["bigint", "0"]], "text": "0", "hash": "5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9"}
  - {"parts": [["date", "2026-01-05"]], "text": "2026-01-05", "hash": "1b707d44a418008e6df5c5abb837be8d2fe84e41955e84a2285a3bd466d7ecfb"}
  - {"parts": [["string", null]], "text": null, "hash": "0000000000000000000000000000000000000000000000000000000000000000"}
  - {"parts": [["string", "  "]], "text": null, "hash": "0000000000000000000000000000000000000000000000000000000000000000"}
  - {"parts": [["string", null], ["string", ""]], "text": null, "hash": "0000000000000000000000000000000000000000000000000000000000000000"}
  - {"parts": [["string", "A"], ["string", null]], "text": "A||\\N", "hash": "2c067933e84541dbf6cf0105ab03b327c457fb4716daea675f4d7eaa08ddefd7"}
  - {"parts": [["string", null], ["string", "A"]], "text": "\\N||A", "hash": "3f38977353269f72c62f5f45408f8d17470c9ee3af9b702b859291c944f6c212"}
  - {"parts": [["string", "A"], ["string", "\\N"]], "text": "A||\\\\N", "hash": "2b85d822d65b61985a7ef78a487fc75cefc00fa3475101d56adad9ab35532bf2"}
  - {"parts": [["string", "a||b"], ["string", "c"]], "text": "A\\|\\|B||C", "hash": "f4fb551f37b985bb27c575e05a866007ec944a20eb73d586c4501916f79e6266"}
  - {"parts": [["string", "a"], ["string", "b||c"]], "text": "A||B\\|\\|C", "hash": "3b16aba7e96f49e9f246675ae3c38b2d042c3555b28fda80f525368ac7cf230e"}
  - {"parts": [["string", "a\\"], ["string", "|b"]], "text": "A\\\\||\\|B", "hash": "d7b448337732d5a1fe9d6c6cb32a4f0bf22242f266f856e5649db9766a059d06"}
  - {"columns": {"name": ["string", "Anna"], "city": ["string", "Bern"]}, "text": "city=Bern||name=Anna", "hash": "9378b8520dcd2f39605489e4b9c18b65a72f091b4bca392db08df178391d5688"}
  - {"columns": {"city": ["string", "Bern"], "name": ["string", "Anna"], "email": ["string", null]}, "text": "city=Bern||name=Anna", "hash": "9378b8520dcd2f39605489e4b9c18b65a72f091b4bca392db08df178391d5688"}
  - {"columns": {"name": ["string", "anna "], "city": ["string", "Bern"]}, "text": "city=Bern||name=anna ", "hash": "1c2a0ca95da5cb954bcfbd7264320b7f79ea6c909da5a83630fba17502ab13da"}
  - {"columns": {"name": ["string", ""]}, "text": "name=", "hash": "4d7b7f5d465693c0cc1e7ccd29feea72fd36101498fb7fa20336cab00b463bf2"}
  - {"columns": {"name": ["string", null]}, "text": "", "hash": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}
  - {"columns": {"name": ["string", "a||b\\"]}, "text": "name=a\\|\\|b\\\\", "hash": "cb1d60e09ffd24427244603b5a0a4aef32fdbb4407356f38b5681eeac77be9c5"}
  - {"columns": {"price": ["decimal(38,2)", "0.50"]}, "text": "price=0.5", "hash": "33e38630db8c8306c07761d428cbbe3656afff532633fb88819183089b8e07d4"}
  - {"columns": {"price": ["decimal(38,10)", "-0.0000000100"]}, "text": "price=-0.00000001", "hash": "bdbbc736a6a6b9e326cedfbe0567934394b3097352cab13d188bd7abecc32fa0"}
  - {"columns": {"price": ["decimal(38,10)", "0.0000000000"]}, "text": "price=0", "hash": "662a4e8f51f05215ef93e3bbf4fcac315eaad1e0694e3fd1d99383e3cecd46ff"}
  - {"columns": {"active": ["boolean", "True"], "born": ["date", "1900-01-01"]}, "text": "active=true||born=1900-01-01", "hash": "5c493dc32d079795c144ea4b51a8e14a017c772f36baeb5049de29c87fb244a1"}
  - {"columns": {"seen": ["timestamp", "2026-01-05 09:30:00.000250+01:00"]}, "text": "seen=1767601800000250", "hash": "8103920b6c353b2bdaa232e5fec16bb0a87be7778ee348a26621f31a8d7ee303"}
  - {"columns": {"blob": ["binary", "00ab"]}, "text": "blob=00AB", "hash": "9dc1d79064b5ef851559cfe8999c6c2874011af0c7b80ab7a142d4482c4c71c8"}

automate_dv:
  - {"parts": [["string", " c-001 "]], "text": "C-001", "hash": "3FD6B21E0B8802E3760819938215D216"}
  - {"parts": [["string", "a||b"], ["string", "c"]], "text": "A||B||C", "hash": "6610259A5EFA4F8C32385179D4DE0B68"}
  - {"parts": [["bigint", 42], ["string", null], ["string", "  "]], "text": "42||^^||^^", "hash": "87C1043FA18425CADE2BEC39E86DECBA"}
  - {"columns": {"name": ["string", "Zo\u00eb"], "City": ["string", " Oslo "], "age": ["string", null]}, "text": "^^||OSLO||ZO\u00cb", "hash": "0454637C28DF41FC720002E9209F69DC"}
  - {"columns": {"ab": ["string", "x"], "a_b": ["string", "y"], "a1": ["string", "z"]}, "text": "Z||Y||X", "hash": "095340157A8C02C51586E1B46E72C32A"}
  - {"columns": {"a": ["string", null], "b": ["string", ""]}, "text": "^^||^^", "hash": "8DCFFD779E848FF7273B6CAEB4698D1E"}

datavault4dbt_2:
  - {"parts": [["string", " c-001 "]], "text": "\"C-001\"", "hash": "d287de3c529eb5b17daf2e6e80a2009f"}
  - {"parts": [["string", "a||b"], ["string", "c"]], "text": "\"ADV4DBT-CONCAT-REPLACEMENTB\"||\"C\"", "hash": "c1cd8a2464b45b5cdd912560c911bfd5"}
  - {"parts": [["bigint", 42], ["string", null], ["string", "  "]], "text": "\"42\"||^^||\"\"", "hash": "e91e62cd30f24b877efdd59b4e905954"}
  - {"columns": {"name": ["string", "Zo\u00eb"], "City": ["string", " Oslo "], "age": ["string", null]}, "text": "\"Zo\u00eb\"||\"Oslo\"||^^", "hash": "a7e3d6ee6d3638b4260d8714850bb9bc"}
  - {"columns": {"a": ["string", "x\"y\\z"], "b": ["string", "^^"]}, "text": "\"xdv4dbt-quote-replacementy\\\\z\"||\"dv4dbt-null-replacement\"", "hash": "6fa2c777273c2b9fa8ac9fbdb90fd260"}
  - {"columns": {"a": ["string", "p\tq \n"], "b": ["string", ""]}, "text": "\"pq \"||\"\"", "hash": "2451cc38c81b64c564b1de3fceda9123"}

datavault4dbt_1:
  - {"parts": [["string", " c-001 "]], "text": "\"c-001\"", "hash": "8f7038c513fda477e568d874e562e4cb"}
  - {"columns": {"name": ["string", "Zo\u00eb"], "City": ["string", " Oslo "], "age": ["string", null]}, "text": "\"ZO\u00cb\"||\" OSLO \"||^^", "hash": "1d6e99c8f45187edff7e77b24ea2cde7"}
  - {"columns": {"a": ["string", "x\"y\\z"], "b": ["string", "^^"]}, "text": "\"X\"Y\\\\Z\"||\"--\"", "hash": "ec16e23664421fc0028b765deb9d729c"}
