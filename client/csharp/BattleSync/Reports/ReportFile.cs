using System.IO;
using System.IO.Compression;

namespace BattleSync.Reports;

/// <summary>The zip of a bug report.</summary>
internal static class ReportFile
{
    /// <summary>Replaces the file only once the new one is whole. The server's own report goes under server/.</summary>
    public static void Write(string path, IEnumerable<(string Name, IEnumerable<string> Lines)> texts, LocalServer? server, bool withReplay)
    {
        string unfinished = $"{path}.{Guid.NewGuid():N}.part", servers = unfinished + ".server";
        try
        {
            using (var zip = new ZipArchive(File.Create(unfinished), ZipArchiveMode.Create))
            {
                foreach (var (name, lines) in texts)
                {
                    AddText(zip, name, lines);
                }
                if (server?.TryWriteReport(servers, withReplay) == true)
                {
                    AddAll(zip, servers);
                }
                else if (server is not null)
                {
                    AddText(zip, "server/contents.txt", ["The server's program has not written its report."]);
                }
            }
            File.Delete(path);
            File.Move(unfinished, path);
        }
        finally
        {
            foreach (string leftover in new[] { unfinished, servers }.Where(File.Exists))
            {
                File.Delete(leftover);
            }
        }
    }

    private static void AddText(ZipArchive zip, string name, IEnumerable<string> lines)
    {
        using var writer = new StreamWriter(zip.CreateEntry(name).Open());
        foreach (string line in lines)
        {
            writer.WriteLine(line);
        }
    }

    private static void AddAll(ZipArchive zip, string path)
    {
        using var other = new ZipArchive(File.OpenRead(path), ZipArchiveMode.Read);
        foreach (var entry in other.Entries)
        {
            using Stream from = entry.Open(), to = zip.CreateEntry("server/" + entry.FullName).Open();
            from.CopyTo(to);
        }
    }
}
