<?php

#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionExtension implements Reflector
{
    private const array __DEPENDENCIES = [
        'SPL' => ['json' => 'Required'],
        'PDO' => ['spl' => 'Required'],
        'Phar' => [
            'apc' => 'Optional',
            'bz2' => 'Optional',
            'openssl' => 'Optional',
            'zlib' => 'Optional',
            'standard' => 'Optional',
            'hash' => 'Required',
            'spl' => 'Required',
        ],
        'SimpleXML' => ['libxml' => 'Required', 'spl' => 'Required'],
        'dom' => ['libxml' => 'Required', 'lexbor' => 'Required', 'domxml' => 'Conflicts'],
        'exif' => ['standard' => 'Required', 'mbstring' => 'Optional'],
        'libxml' => ['standard' => 'Required'],
        'mbstring' => ['pcre' => 'Required'],
        'pdo_pgsql' => ['pdo' => 'Required'],
        'pdo_sqlite' => ['pdo' => 'Required'],
        'pgsql' => ['pcre' => 'Required'],
        'session' => ['spl' => 'Optional'],
        'soap' => ['date' => 'Required', 'libxml' => 'Required', 'session' => 'Optional'],
        'sodium' => ['standard' => 'Required'],
        'standard' => ['uri' => 'Required', 'session' => 'Optional'],
        'uri' => ['lexbor' => 'Required'],
        'xml' => ['libxml' => 'Required'],
        'xmlreader' => ['dom' => 'Required', 'libxml' => 'Required'],
        'xmlwriter' => ['libxml' => 'Required'],
        'xsl' => ['libxml' => 'Required', 'dom' => 'Required'],
        'zip' => ['pcre' => 'Required'],
    ];

    public string $name;

    private string $__name;

    private function __clone(): void {}

    public function __construct(string $name)
    {
        $loaded = get_loaded_extensions();
        $this->name = $this->__name = array_change_key_case(array_combine($loaded, $loaded))[strtolower($name)]
            ?? throw new ReflectionException("Extension \"$name\" does not exist");
    }

    public function __toString(): string
    {
        $number = array_search($this->__name, get_loaded_extensions(), true);
        $text = "Extension [ <persistent> extension #$number $this->__name version " . PHP_VERSION . ' ] {';

        $dependencies = $settings = $constants = $functions = $classes = [];
        foreach (self::getDependencies() as $name => $kind) {
            $dependencies[] = "    Dependency [ $name ($kind) ]\n";
        }
        foreach ($this->__settings() as $name => $setting) {
            $settings[] = self::__describeSetting($name, $setting);
        }
        foreach (self::getConstants() as $name => $_) {
            $constants[] = '    ' . new ReflectionConstant($name);
        }
        foreach (get_extension_funcs($this->__name) ?: [] as $name) {
            $functions[] = __print_function($name, '    ');
        }
        foreach (self::getClassNames() as $name) {
            $classes[] = preg_replace('/^(?=.)/m', '    ', __print_class($name));
        }

        $sections = [
            'Dependencies' => implode($dependencies),
            'INI' => implode($settings),
            'Constants [' . count($constants) . ']' => implode($constants),
            'Functions' => implode($functions),
            'Classes [' . count($classes) . ']' => implode("\n", $classes),
        ];
        $text .= "\n";
        foreach (array_filter($sections) as $title => $body) {
            $text .= "\n  - $title {\n$body  }\n";
        }
        return "$text}\n";
    }

    public function getName(): string
    {
        return $this->__name;
    }

    public function getVersion(): ?string
    {
        return PHP_VERSION;
    }

    public function getFunctions(): array
    {
        $functions = [];
        foreach (get_extension_funcs($this->__name) ?: [] as $name) {
            $functions[$name] = new ReflectionFunction($name);
        }
        return $functions;
    }

    public function getConstants(): array
    {
        return get_defined_constants(true)[$this->__name] ?? [];
    }

    public function getINIEntries(): array
    {
        $values = [];
        foreach ($this->__settings() as $name => $setting) {
            $values[$name] = $setting['local_value'];
        }
        return $values;
    }

    public function getClasses(): array
    {
        return __classes_of_extension($this->__name);
    }

    public function getClassNames(): array
    {
        return __class_names_of_extension($this->__name);
    }

    public function getDependencies(): array
    {
        return self::__DEPENDENCIES[$this->__name] ?? [];
    }

    public function info(): void
    {
        echo "\n$this->__name\n\n";
        foreach ($this->__facts() as $label => $fact) {
            echo "$label => $fact\n";
        }
        $settings = $this->__settings();
        if ($settings !== []) {
            echo "\nDirective => Local Value => Master Value\n";
        }
        foreach ($settings as $name => ['local_value' => $local, 'global_value' => $initial]) {
            echo "$name => ", self::__showSetting($local), ' => ', self::__showSetting($initial), "\n";
        }
    }

    public function isPersistent(): bool
    {
        return true;
    }

    public function isTemporary(): bool
    {
        return false;
    }

    private function __settings(): array
    {
        return ini_get_all(strtolower($this->__name)) ?: [];
    }

    private static function __showSetting(?string $value): string
    {
        return (string) $value === '' ? 'no value' : $value;
    }

    private static function __describeSetting(string $name, array $setting): string
    {
        $levels = [];
        foreach ([INI_USER => 'USER', INI_PERDIR => 'PERDIR', INI_SYSTEM => 'SYSTEM'] as $bit => $level) {
            if ($setting['access'] & $bit) {
                $levels[] = $level;
            }
        }
        $access = $setting['access'] === INI_ALL ? 'ALL' : implode(',', $levels);
        $text = "    Entry [ $name <$access> ]\n      Current = '{$setting['local_value']}'\n";
        if ($setting['local_value'] !== $setting['global_value']) {
            $text .= "      Default = '{$setting['global_value']}'\n";
        }
        return "$text    }\n";
    }

    // Composer reads versions from these. That of a library which is not here is the one whose behaviour is followed.
    private function __facts(): array
    {
        return match ($this->__name) {
            'Core' => ['PHP Version' => PHP_VERSION],
            'ctype' => ['ctype functions' => 'enabled'],
            'date' => [
                'date/time support' => 'enabled',
                'timelib version' => '2022.17',
                '"Olson" Timezone Database Version' => timezone_version_get(),
                'Timezone Database' => 'internal',
                'Default timezone' => date_default_timezone_get(),
            ],
            'filter' => ['Input Validation and Filtering' => 'enabled'],
            'hash' => ['hash support' => 'enabled', 'Hashing Engines' => implode(' ', hash_algos()) . ' '],
            'mbstring' => ['Multibyte Support' => 'enabled', 'Multibyte (japanese) regex support' => 'enabled'],
            'pcre' => [
                'PCRE (Perl Compatible Regular Expressions) Support' => 'enabled',
                'PCRE Library Version' => PCRE_VERSION,
                'PCRE JIT Support' => PCRE_JIT_SUPPORT ? 'enabled' : 'disabled',
            ],
            'random' => ['Version' => PHP_VERSION],
            'Reflection' => ['Reflection' => 'enabled'],
            'SPL' => [
                'SPL support' => 'enabled',
                'Interfaces' => implode(', ', array_filter(spl_classes(), 'interface_exists')),
                'Classes' => implode(', ', array_filter(spl_classes(), 'class_exists')),
            ],
            'tokenizer' => ['Tokenizer Support' => 'enabled'],
            default => ["$this->__name support" => 'enabled'],
        };
    }
}

// A compiled program has no Zend extension, so no object of this class is ever initialised.
#[\Sengi\Uncloneable, \Sengi\Unserializable]
class ReflectionZendExtension implements Reflector
{
    public string $name;

    private function __clone(): void {}

    public function __construct(string $name)
    {
        throw new ReflectionException("Zend Extension \"$name\" does not exist");
    }

    public function __toString(): string
    {
        __refuse_uninitialized_reflector();
    }

    public function getName(): string
    {
        __refuse_uninitialized_reflector();
    }

    public function getVersion(): string
    {
        __refuse_uninitialized_reflector();
    }

    public function getAuthor(): string
    {
        __refuse_uninitialized_reflector();
    }

    public function getURL(): string
    {
        __refuse_uninitialized_reflector();
    }

    public function getCopyright(): string
    {
        __refuse_uninitialized_reflector();
    }
}
