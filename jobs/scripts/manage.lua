-- What callers do with a job, and errands. It follows common.lua.

---@param entry string
local function forget(entry)
  local id = string.match(entry, '[^:]+$')
  call('ZREM', EXPIRY, entry)
  call('ZREM', ALL, entry)
  local bytes = call('HGET', SIZES, entry)
  if bytes then
    call('HDEL', SIZES, entry)
    call('HINCRBY', SIZES, 'total', '-' .. bytes)
  end
  -- The id may since have been given to a new job.
  if (call('HGET', PREFIX .. id .. ':job', 'entry') or entry) == entry then
    call('SREM', ACTIVE, id)
    call('ZREM', ERRANDS, id)
    for _, name in ipairs(KEPT_KEYS) do
      call('UNLINK', PREFIX .. id .. ':' .. name)
    end
  end
end

local actions = {}

function actions.sweep()
  for _, entry in ipairs(call('ZRANGEBYSCORE', EXPIRY, '-inf', now, 'LIMIT', 0, 1000)) do
    forget(entry)
  end
end

-- Lets a full server refuse before anything has changed.
local function ask_for_room()
  call('SET', PREFIX .. 'room', '', 'PX', 1000)
  actions.sweep()
end

---@param job table
local function fill(job)
  call('SET', job.prefix .. 'spec', ARGV[request.spec], 'NX')
  if request.errand > 0 and call('SET', job.prefix .. 'errand', ARGV[request.errand], 'NX') then
    call('ZADD', ERRANDS, now, job.id)
  end
  call('SADD', ACTIVE, job.id)
  add(job, request.tasks)
  job.changed = true
  settle(job)
  call('PUBLISH', limits.channel, '')
end

function actions.create()
  if job_of(request.id) then
    return 0
  end
  ask_for_room()
  if call('SCARD', ACTIVE) >= limits.unfinished then
    return redis.error_reply('TOO_MANY jobs')
  elseif is_over_budget(0) then
    return redis.error_reply('OVER_BUDGET results')
  end
  local created = string.format('%010d%06d', clock[1], clock[2])
  local entry = request.owner .. ':' .. created .. ':' .. request.id
  call('HSET', PREFIX .. request.id .. ':job', 'label', ARGV[request.label], 'status', 'queued', 'entry', entry, 'created', created,
    'limit', request.limit, 'max_tasks', request.max_tasks, 'concurrency', request.concurrency)
  call('ZADD', ALL, 0, entry)
  fill(job_of(request.id))
  return 1
end

function actions.extend()
  ask_for_room()
  local job = job_of(request.id)
  if not job then
    return redis.error_reply('NOT_FOUND job')
  elseif has_ended(job) and job.status ~= 'completed' then
    return redis.error_reply('ENDED job')
  elseif is_over_budget(0) then
    return redis.error_reply('OVER_BUDGET results')
  end
  job.status = has_ended(job) and 'running' or job.status
  fill(job)
end

function actions.cancel()
  local job = job_of(request.id)
  if not job then
    return redis.error_reply('NOT_FOUND job')
  elseif not has_ended(job) then
    finish(job, 'cancelled')
    call('PUBLISH', limits.channel, '')
  end
end

function actions.remove()
  local job = job_of(request.id)
  if job and has_ended(job) then
    forget(job.entry)
  end
end

function actions.due_errands()
  return call('EXISTS', ERRANDS) == 1 and call('ZRANGEBYSCORE', ERRANDS, '-inf', now, 'LIMIT', 0, request.count)
end

function actions.take_errand()
  local due, state = tonumber(call('ZSCORE', ERRANDS, request.id)), call('GET', PREFIX .. request.id .. ':errand')
  if not state then
    call('ZREM', ERRANDS, request.id)
  elseif due and due <= now then
    call('ZADD', ERRANDS, now + limits.lease, request.id)
    return state
  end
end

function actions.save_errand()
  local key, job = PREFIX .. request.id .. ':errand', job_of(request.id)
  if request.state == 0 or not job then
    call('ZREM', ERRANDS, request.id)
    call('UNLINK', key)
  elseif call('SET', key, ARGV[request.state], 'XX', 'KEEPTTL') then
    call('ZADD', ERRANDS, 'XX', now + request.after, request.id)
  end
  if job then
    note(job, request.notes)
  end
end

local reply = actions[request.action]()
save()
return reply
