<?php
ini_set('internal_encoding', 'UTF-16LE');
ini_set('output_encoding', 'UTF-8');
ob_start('ob_iconv_handler');
echo "\xE9\0\xAC\x20\n\0";
