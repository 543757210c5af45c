using System.IO;
using System.Runtime.InteropServices;

namespace BattleSync;

/// <summary>Sets up a <see cref="LocalServer"/>. All of it is optional.</summary>
public sealed class LocalServerOptions
{
    /// <summary>The server's program. By default it is <c>battlesync.exe</c>, or <c>battlesync</c>, beside this library's file.</summary>
    public string? Program { get; set; }

    /// <summary>Where the server keeps its files. By default it is where a server that is started by hand keeps them.</summary>
    public string? DataDirectory { get; set; }

    /// <summary>Has the router asked to open the port. Set it only if the player has chosen to host over the internet.</summary>
    public bool Internet { get; set; }

    /// <summary>The <c>host:port</c> of a relay, through which friends get in behind any router.</summary>
    public string Relay { get; set; } = "";

    /// <summary>Any other settings of the server, by the names of their flags, such as <c>password</c>, <c>relay-token</c> or <c>grace</c>.</summary>
    public IDictionary<string, string> Settings { get; } = new Dictionary<string, string>();

    /// <summary>How long the server may take to start: 30 s by default.</summary>
    public TimeSpan StartFor { get; set; } = TimeSpan.FromSeconds(30);

    internal string ProgramPath()
    {
        string library = typeof(LocalServerOptions).Assembly.Location; // empty if it was loaded from memory
        string folder = library.Length > 0 ? Path.GetDirectoryName(library) : AppDomain.CurrentDomain.BaseDirectory;
        return Path.GetFullPath(Program ?? Path.Combine(folder, RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? "battlesync.exe" : "battlesync"));
    }

    internal string DataPath()
    {
        string home = Environment.GetFolderPath(Environment.SpecialFolder.UserProfile);
        string parent = RuntimeInformation.IsOSPlatform(OSPlatform.Windows) ? Environment.GetFolderPath(Environment.SpecialFolder.ApplicationData)
            : RuntimeInformation.IsOSPlatform(OSPlatform.OSX) ? Path.Combine(home, "Library", "Application Support")
            : Environment.GetEnvironmentVariable("XDG_DATA_HOME") is { } chosen && Path.IsPathRooted(chosen) ? chosen
            : Path.Combine(home, ".local", "share");
        return Path.GetFullPath(DataDirectory ?? Path.Combine(parent, "battlesync"));
    }

    /// <summary>Variables need no quoting, and keep a password out of the list of processes.</summary>
    internal Dictionary<string, string> Variables() => Settings
        .Concat([new("data", DataPath()), new("internet", Internet ? "true" : ""), new("relay", Relay)])
        .Where(setting => !string.IsNullOrEmpty(setting.Value))
        .GroupBy(setting => "BATTLESYNC_" + setting.Key.ToUpperInvariant().Replace('-', '_'))
        .ToDictionary(same => same.Key, same => same.Last().Value);
}
