<?php // Any start of "auto" between commas means it, once. A changed setting is heeded at once.

foreach ([',', 'UTF-8,', 'au,SJIS,auto', ['']] as $list) {
    try {
        mb_detect_order($list);
        echo implode(' ', mb_detect_order()), "\n";
    } catch (ValueError $error) {
        echo $error->getMessage(), "\n";
    }
}
echo mb_strlen('é'), htmlentities('é');
ini_set('default_charset', 'ISO-8859-1');
echo mb_strlen('é'), htmlentities('é');
ini_restore('default_charset');
echo mb_strlen('é'), htmlentities('é'), "\n";
