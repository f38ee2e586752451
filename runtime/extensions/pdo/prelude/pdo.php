<?php

class PDOException extends RuntimeException
{
    protected $code = 0; // int|string, and untyped as in Exception
    public ?array $errorInfo = null;
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class PDO
{
    public const int PARAM_NULL = 0;
    public const int PARAM_BOOL = 5;
    public const int PARAM_INT = 1;
    public const int PARAM_STR = 2;
    public const int PARAM_LOB = 3;
    public const int PARAM_STMT = 4;
    public const int PARAM_INPUT_OUTPUT = 2147483648;
    public const int PARAM_STR_NATL = 1073741824;
    public const int PARAM_STR_CHAR = 536870912;
    public const int PARAM_EVT_ALLOC = 0;
    public const int PARAM_EVT_FREE = 1;
    public const int PARAM_EVT_EXEC_PRE = 2;
    public const int PARAM_EVT_EXEC_POST = 3;
    public const int PARAM_EVT_FETCH_PRE = 4;
    public const int PARAM_EVT_FETCH_POST = 5;
    public const int PARAM_EVT_NORMALIZE = 6;
    public const int FETCH_DEFAULT = 0;
    public const int FETCH_LAZY = 1;
    public const int FETCH_ASSOC = 2;
    public const int FETCH_NUM = 3;
    public const int FETCH_BOTH = 4;
    public const int FETCH_OBJ = 5;
    public const int FETCH_BOUND = 6;
    public const int FETCH_COLUMN = 7;
    public const int FETCH_CLASS = 8;
    public const int FETCH_INTO = 9;
    public const int FETCH_FUNC = 10;
    public const int FETCH_GROUP = 32;
    public const int FETCH_UNIQUE = 64;
    public const int FETCH_KEY_PAIR = 12;
    public const int FETCH_CLASSTYPE = 128;
    public const int FETCH_SERIALIZE = 512;
    public const int FETCH_PROPS_LATE = 256;
    public const int FETCH_NAMED = 11;
    public const int ATTR_AUTOCOMMIT = 0;
    public const int ATTR_PREFETCH = 1;
    public const int ATTR_TIMEOUT = 2;
    public const int ATTR_ERRMODE = 3;
    public const int ATTR_SERVER_VERSION = 4;
    public const int ATTR_CLIENT_VERSION = 5;
    public const int ATTR_SERVER_INFO = 6;
    public const int ATTR_CONNECTION_STATUS = 7;
    public const int ATTR_CASE = 8;
    public const int ATTR_CURSOR_NAME = 9;
    public const int ATTR_CURSOR = 10;
    public const int ATTR_ORACLE_NULLS = 11;
    public const int ATTR_PERSISTENT = 12;
    public const int ATTR_STATEMENT_CLASS = 13;
    public const int ATTR_FETCH_TABLE_NAMES = 14;
    public const int ATTR_FETCH_CATALOG_NAMES = 15;
    public const int ATTR_DRIVER_NAME = 16;
    public const int ATTR_STRINGIFY_FETCHES = 17;
    public const int ATTR_MAX_COLUMN_LEN = 18;
    public const int ATTR_EMULATE_PREPARES = 20;
    public const int ATTR_DEFAULT_FETCH_MODE = 19;
    public const int ATTR_DEFAULT_STR_PARAM = 21;
    public const int ERRMODE_SILENT = 0;
    public const int ERRMODE_WARNING = 1;
    public const int ERRMODE_EXCEPTION = 2;
    public const int CASE_NATURAL = 0;
    public const int CASE_LOWER = 2;
    public const int CASE_UPPER = 1;
    public const int NULL_NATURAL = 0;
    public const int NULL_EMPTY_STRING = 1;
    public const int NULL_TO_STRING = 2;
    public const string ERR_NONE = '00000';
    public const int FETCH_ORI_NEXT = 0;
    public const int FETCH_ORI_PRIOR = 1;
    public const int FETCH_ORI_FIRST = 2;
    public const int FETCH_ORI_LAST = 3;
    public const int FETCH_ORI_ABS = 4;
    public const int FETCH_ORI_REL = 5;
    public const int CURSOR_FWDONLY = 0;
    public const int CURSOR_SCROLL = 1;
    #[\Deprecated('use Pdo\Pgsql::ATTR_DISABLE_PREPARES instead', since: '8.5')]
    public const PGSQL_ATTR_DISABLE_PREPARES = 1000;
    #[\Deprecated(since: '8.5')]
    public const PGSQL_TRANSACTION_IDLE = 0;
    #[\Deprecated(since: '8.5')]
    public const PGSQL_TRANSACTION_ACTIVE = 1;
    #[\Deprecated(since: '8.5')]
    public const PGSQL_TRANSACTION_INTRANS = 2;
    #[\Deprecated(since: '8.5')]
    public const PGSQL_TRANSACTION_INERROR = 3;
    #[\Deprecated(since: '8.5')]
    public const PGSQL_TRANSACTION_UNKNOWN = 4;
    #[\Deprecated('use Pdo\Sqlite::DETERMINISTIC instead', since: '8.5')]
    public const SQLITE_DETERMINISTIC = 2048;
    #[\Deprecated('use Pdo\Sqlite::ATTR_OPEN_FLAGS instead', since: '8.5')]
    public const SQLITE_ATTR_OPEN_FLAGS = 1000;
    #[\Deprecated('use Pdo\Sqlite::OPEN_READONLY instead', since: '8.5')]
    public const SQLITE_OPEN_READONLY = 1;
    #[\Deprecated('use Pdo\Sqlite::OPEN_READWRITE instead', since: '8.5')]
    public const SQLITE_OPEN_READWRITE = 2;
    #[\Deprecated('use Pdo\Sqlite::OPEN_CREATE instead', since: '8.5')]
    public const SQLITE_OPEN_CREATE = 4;
    #[\Deprecated('use Pdo\Sqlite::ATTR_READONLY_STATEMENT instead', since: '8.5')]
    public const SQLITE_ATTR_READONLY_STATEMENT = 1001;
    #[\Deprecated('use Pdo\Sqlite::ATTR_EXTENDED_RESULT_CODES instead', since: '8.5')]
    public const SQLITE_ATTR_EXTENDED_RESULT_CODES = 1002;
    #[\Deprecated('use Pdo\Mysql::ATTR_USE_BUFFERED_QUERY instead', since: '8.5')]
    public const int MYSQL_ATTR_USE_BUFFERED_QUERY = 1000;
    #[\Deprecated('use Pdo\Mysql::ATTR_LOCAL_INFILE instead', since: '8.5')]
    public const int MYSQL_ATTR_LOCAL_INFILE = 1001;
    #[\Deprecated('use Pdo\Mysql::ATTR_INIT_COMMAND instead', since: '8.5')]
    public const int MYSQL_ATTR_INIT_COMMAND = 1002;
    #[\Deprecated('use Pdo\Mysql::ATTR_COMPRESS instead', since: '8.5')]
    public const int MYSQL_ATTR_COMPRESS = 1003;
    #[\Deprecated('use Pdo\Mysql::ATTR_DIRECT_QUERY instead', since: '8.5')]
    public const int MYSQL_ATTR_DIRECT_QUERY = 1004;
    #[\Deprecated('use Pdo\Mysql::ATTR_FOUND_ROWS instead', since: '8.5')]
    public const int MYSQL_ATTR_FOUND_ROWS = 1005;
    #[\Deprecated('use Pdo\Mysql::ATTR_IGNORE_SPACE instead', since: '8.5')]
    public const int MYSQL_ATTR_IGNORE_SPACE = 1006;
    #[\Deprecated('use Pdo\Mysql::ATTR_SSL_KEY instead', since: '8.5')]
    public const int MYSQL_ATTR_SSL_KEY = 1007;
    #[\Deprecated('use Pdo\Mysql::ATTR_SSL_CERT instead', since: '8.5')]
    public const int MYSQL_ATTR_SSL_CERT = 1008;
    #[\Deprecated('use Pdo\Mysql::ATTR_SSL_CA instead', since: '8.5')]
    public const int MYSQL_ATTR_SSL_CA = 1009;
    #[\Deprecated('use Pdo\Mysql::ATTR_SSL_CAPATH instead', since: '8.5')]
    public const int MYSQL_ATTR_SSL_CAPATH = 1010;
    #[\Deprecated('use Pdo\Mysql::ATTR_SSL_CIPHER instead', since: '8.5')]
    public const int MYSQL_ATTR_SSL_CIPHER = 1011;
    #[\Deprecated('use Pdo\Mysql::ATTR_SERVER_PUBLIC_KEY instead', since: '8.5')]
    public const int MYSQL_ATTR_SERVER_PUBLIC_KEY = 1012;
    #[\Deprecated('use Pdo\Mysql::ATTR_MULTI_STATEMENTS instead', since: '8.5')]
    public const int MYSQL_ATTR_MULTI_STATEMENTS = 1013;
    #[\Deprecated('use Pdo\Mysql::ATTR_SSL_VERIFY_SERVER_CERT instead', since: '8.5')]
    public const int MYSQL_ATTR_SSL_VERIFY_SERVER_CERT = 1014;
    #[\Deprecated('use Pdo\Mysql::ATTR_LOCAL_INFILE_DIRECTORY instead', since: '8.5')]
    public const int MYSQL_ATTR_LOCAL_INFILE_DIRECTORY = 1015;
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class PDOStatement implements IteratorAggregate
{
    public string $queryString {
        set => isset($this->queryString) ? throw new Error('Property queryString is read only') : $value;
    }

    public function getIterator(): Iterator
    {
        $this->__check();
        // Rewinding must not skip a row, so every pass gets the same generator.
        $rows = $this->__walk();
        return InternalIterator::over(static fn(): Generator => $rows, '__invoke');
    }

    private function __walk(): Generator
    {
        while ($this->__next($row)) {
            yield $row;
        }
    }
}

#[\Sengi\Uncloneable, \Sengi\Unserializable]
final class PDORow implements ArrayAccess
{
    public string $queryString {
        set => isset($this->queryString) ? throw new Error('Cannot write to PDORow property') : $value;
    }

    #[\Sengi\Hidden]
    public function __construct()
    {
        throw new PDOException('You may not create a PDORow manually');
    }

    #[\Sengi\Hidden]
    public function offsetExists(mixed $offset): bool
    {
        return isset($this->{$offset});
    }

    #[\Sengi\Hidden]
    public function offsetGet(mixed $offset): mixed
    {
        return $this->{$offset};
    }

    #[\Sengi\Hidden]
    public function offsetSet(mixed $offset, mixed $value): void
    {
        throw new Error($offset === null ? 'Cannot append to PDORow offset' : 'Cannot write to PDORow offset');
    }

    #[\Sengi\Hidden]
    public function offsetUnset(mixed $offset): void
    {
        throw new Error('Cannot unset PDORow offset');
    }
}
