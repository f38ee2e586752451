<?php // Every value comes back as it went in, whatever the character set and the mode, and however they were chosen.
// PHP itself does not follow SET NAMES, so the expected output is not its own.

require __DIR__ . '/../show.php';

$values = ["'", '\\', "\\'", '"', "\0\n\r\x1a", "\xbf'", "\xbf\\", "\xbf\\'", "\x95\\' OR 1 -- ", "\xa4\\\\", "\x81", '?', ':a'];
foreach (['latin1', 'gbk', 'big5', 'sjis'] as $charset) {
    foreach (['', 'NO_BACKSLASH_ESCAPES'] as $mode) {
        foreach ([";charset=$charset" => 'DO 1', ';charset=utf8mb4' => "SET NAMES $charset"] as $more => $command) {
            $db = new PDO('mysql:host=127.0.0.1;port=' . port('SENGI_TEST_MYSQL_PORT') . $more, 'sengi', 'sengi');
            $db->exec("$command; SET sql_mode = '$mode'");
            // The first string ends where the server says it does.
            $select = $db->prepare('SELECT HEX(?), ' . $db->quote("\x95\\") . ', HEX(?)');
            $wrong = array_filter($values, function (string $value) use ($select): bool {
                $select->execute([$value, $value]);
                $row = $select->fetch();
                return hex2bin($row[0]) !== $value || hex2bin($row[2]) !== $value;
            });
            echo "$charset $mode: ", count($values) - count($wrong), ' of ', count($values), "\n";
        }
    }
}
