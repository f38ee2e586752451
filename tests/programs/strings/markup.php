<?php
$text = "<a href='x'>Café &amp; \xFF</a>";
echo htmlspecialchars($text), "\n";
echo htmlentities($text, ENT_QUOTES | ENT_HTML5 | ENT_IGNORE, double_encode: false), "\n";
echo html_entity_decode('&euro; &#x41; &apos; &bogus; &#0;'), "\n";
echo strip_tags('<p>One <b title=">">two</b><!-- three --> < four</p>', ['b']), "\n";
echo addcslashes("tab\there\x80", "\0..\37\200"), ' ', base64_encode('Sengi'), ' ', rawurlencode('a b/é~'), "\n";

echo json_encode(parse_url('https://user:secret@example.org:8080/a/b?c=d#e')), "\n";
parse_str('a.b=1&list[]=x&list[]=y&map[k][0]=z+z', $query);
echo json_encode($query), "\n", http_build_query($query), "\n";
