<?php // `<?` opens code, except inside code.
$text = "<? not code ?>"; ?>
<? foreach ([1, 2] as $n): ?><?= $n ?>,<?endforeach?>
<?echo $text, "\n";
