using System.IO;
using System.Net;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using System.Text;

namespace BattleSync.Hosting;

/// <summary>What a running server leaves in its data directory.</summary>
[DataContract]
internal sealed class Whereabouts
{
    [DataMember(Name = "http")]
    public string? Http { get; set; }

    [DataMember(Name = "token")]
    public string? Token { get; set; }

    [DataMember(Name = "fingerprint")]
    public string? Fingerprint { get; set; }
}

[DataContract]
internal sealed class Invitation
{
    [DataMember(Name = "join")]
    public string? Join { get; set; }

    [DataMember(Name = "local_join")]
    public string? LocalJoin { get; set; }

    [DataMember(Name = "outside")]
    public string? Outside { get; set; }

    [DataMember(Name = "summary")]
    public string? Summary { get; set; }

    [DataMember(Name = "advice")]
    public string[]? Advice { get; set; }

    [DataMember(Name = "internet")]
    public bool Internet { get; set; }

    [DataMember(Name = "settled")]
    public bool IsSettled { get; set; }
}

/// <summary>The HTTP API of whichever server runs on a data directory.</summary>
internal sealed class ServerApi(string dataDirectory)
{
    private const int PatienceMs = 2000;

    private readonly string whereaboutsPath = Path.Combine(dataDirectory, "server.json");

    /// <summary>A server that is stopped on purpose takes its whereabouts away. One that crashes leaves them.</summary>
    public bool WasStopped => !File.Exists(whereaboutsPath);

    public string Dashboard { get; private set; } = "";

    public Invitation? Hold() => Call("PUT", "hold");

    public Invitation? LetGo() => Call("DELETE", "hold");

    public Invitation? OpenToInternet() => Call("PUT", "internet", "{\"on\": true}");

    private static T? Read<T>(Stream json) where T : class
    {
        using (json)
        {
            return new DataContractJsonSerializer(typeof(T)).ReadObject(json) as T;
        }
    }

    /// <summary>Returns null if the server does not answer, or if another has taken its port.</summary>
    private Invitation? Call(string method, string route, string body = "{}")
    {
        try
        {
            // The server replaces the file, which Windows allows only if readers do.
            var at = Read<Whereabouts>(new FileStream(whereaboutsPath, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete));
            var request = WebRequest.CreateHttp(at?.Http + "api/" + route);
            (request.Method, request.Proxy, request.Timeout, request.ReadWriteTimeout, request.ContentType) = (method, null, PatienceMs, PatienceMs, "application/json");
            request.Headers["Authorization"] = "Bearer " + at!.Token;
            request.Headers["Battlesync-Fingerprint"] = at.Fingerprint;
            using (var sending = request.GetRequestStream())
            {
                sending.Write(Encoding.ASCII.GetBytes(body), 0, body.Length);
            }
            using var response = request.GetResponse();
            Dashboard = at.Http!;
            return Read<Invitation>(response.GetResponseStream());
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException or WebException or SerializationException or UriFormatException or ArgumentException or NotSupportedException)
        {
            (failure as WebException)?.Response?.Dispose();
            return null;
        }
    }
}
