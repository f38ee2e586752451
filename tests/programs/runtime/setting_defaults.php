<?php // The settings of the provided extensions have PHP's defaults, and can be changed where PHP's can.

$names = <<<NAMES
    allow_url_fopen allow_url_include arg_separator.input arg_separator.output assert.active assert.bail assert.callback
    assert.exception assert.warning auto_append_file auto_detect_line_endings auto_globals_jit auto_prepend_file
    browscap date.default_latitude date.default_longitude date.sunrise_zenith date.sunset_zenith date.timezone
    default_charset default_mimetype default_socket_timeout disable_functions display_errors display_startup_errors
    doc_root docref_ext docref_root enable_dl enable_post_data_reading error_append_string error_log error_log_mode
    error_prepend_string error_reporting expose_php fatal_error_backtraces fiber.stack_size file_uploads filter.default
    filter.default_flags from hard_timeout html_errors ignore_repeated_errors ignore_repeated_source ignore_user_abort
    implicit_flush include_path input_encoding internal_encoding log_errors mail.add_x_header mail.cr_lf_mode
    mail.force_extra_parameters mail.log mail.mixed_lf_and_crlf max_execution_time max_file_uploads
    max_input_nesting_level max_input_time max_input_vars max_memory_limit max_multipart_body_parts
    mbstring.detect_order mbstring.encoding_translation mbstring.http_input mbstring.http_output
    mbstring.http_output_conv_mimetypes mbstring.internal_encoding mbstring.language mbstring.regex_retry_limit
    mbstring.regex_stack_limit mbstring.strict_detection mbstring.substitute_character open_basedir output_buffering
    output_encoding output_handler pcre.backtrack_limit pcre.jit pcre.recursion_limit post_max_size precision
    realpath_cache_size realpath_cache_ttl register_argc_argv report_memleaks report_zend_debug request_order
    sendmail_from sendmail_path serialize_precision session.trans_sid_hosts session.trans_sid_tags short_open_tag SMTP
    smtp_port sys_temp_dir syslog.facility syslog.filter syslog.ident unserialize_callback_func unserialize_max_depth
    upload_max_filesize upload_tmp_dir url_rewriter.hosts url_rewriter.tags user_agent user_dir user_ini.cache_ttl
    user_ini.filename variables_order xmlrpc_error_number xmlrpc_errors zend.assertions zend.detect_unicode
    zend.enable_gc zend.exception_ignore_args zend.exception_string_param_max_len zend.max_allowed_stack_size
    zend.multibyte zend.reserved_stack_size zend.script_encoding zend.signal_check
    NAMES;
$all = ini_get_all();
foreach (preg_split('/\s+/', $names) as $name) {
    echo $name, ' ', json_encode($all[$name]['global_value']), ' ', $all[$name]['access'], "\n";
}
