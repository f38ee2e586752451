<?php // output_add_rewrite_var tells its variables to this site's links and forms, and to no other's.

ini_set('url_rewriter.tags', 'a=href,form=');
ini_set('url_rewriter.hosts', 'own.example');
output_add_rewrite_var('a b', '1&<');
output_add_rewrite_var('c', '2');
foreach (['x.php#f', 'x?y=1', '#f', '//own.example', 'http://other.example/', 'mailto:a', ''] as $link) {
    echo "<a id=1 href=\"$link\">\n";
}
echo "<form method=get>\n<form action='//other.example'>\n<A HREF = sp";
ob_flush();
echo "lit>\n";
ob_flush();
output_reset_rewrite_vars();
echo "<a href=plain>\n";
