<?php // Prints php.txt, when it is run by the reference php.

const LEFT_OUT = ['bz2', 'exif', 'ftp', 'lexbor', 'pgsql', 'shmop', 'soap', 'sysvmsg', 'sysvsem', 'sysvshm', 'xsl', 'Zend OPcache'];

foreach (array_diff(get_loaded_extensions(), LEFT_OUT) as $name) {
    $extension = new ReflectionExtension($name);
    $kinds = [
        'function' => $extension->getFunctions(),
        'class' => $extension->getClasses(),
        'constant' => $extension->getConstants(),
    ];
    foreach (array_filter($kinds) as $kind => $members) {
        ksort($members, SORT_STRING);
        $start = "$name $kind ";
        echo $start, wordwrap(implode(' ', array_keys($members)), 120 - strlen($start), "\n$start"), "\n";
    }
}
