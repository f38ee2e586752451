<?php

namespace Pdo;

#[\Sengi\StrictProperties]
class Pgsql extends \PDO
{
    public const int ATTR_DISABLE_PREPARES = 1000;
    public const int ATTR_RESULT_MEMORY_SIZE = 1001;
    #[\Deprecated('as it has no effect', since: '8.5')]
    public const int TRANSACTION_IDLE = 0;
    #[\Deprecated('as it has no effect', since: '8.5')]
    public const int TRANSACTION_ACTIVE = 1;
    #[\Deprecated('as it has no effect', since: '8.5')]
    public const int TRANSACTION_INTRANS = 2;
    #[\Deprecated('as it has no effect', since: '8.5')]
    public const int TRANSACTION_INERROR = 3;
    #[\Deprecated('as it has no effect', since: '8.5')]
    public const int TRANSACTION_UNKNOWN = 4;
}
